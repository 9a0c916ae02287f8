"""What the board net is given, and what its outputs mean. Training and the product both go by this file.

The net says of each block of a small view whether it shows a board, and which point of that board. It has two jobs.
To *locate*, it is given a whole picture. To *align*, it is given a board that has been roughly straightened, and
answers as if the board had the standard sizes, so that a line which it sees tells it just where it is.
"""

from enum import IntEnum

import cv2
import numpy as np

from calibration.arrays import Array
from referee.model.board import Board, CarromBoard, CrokinoleBoard, Game

VIEW_PX = 192
STRIDE = 8  # pixels to a block, for which the net gives one answer
REACH_MM = 420.0  # of a straightened view, from the centre
PLACE_UNIT_MM, SHIFT_UNIT_MM = 200.0, 20.0
STANDARD: dict[Game, Board] = {Game.CROKINOLE: CrokinoleBoard(), Game.CARROM: CarromBoard()}


class BoardOutput(IntEnum):
    CROKINOLE = 0  # the logit that this block is on such a board's surface, hidden or not
    CARROM = 1
    X = 2  # locating: its place on the board, on axes that are upright in the picture
    Y = 3
    ERROR = 4  # the logarithm of that place's mean error, in millimetres
    TURN_COS = 5  # of four times the angle from those axes to carrom's sides
    TURN_SIN = 6
    SHIFT_X = 7  # aligning: from its place in the view to its place on a standard board
    SHIFT_Y = 8
    ERROR_ACROSS = 9  # as ERROR, across the nearest lines and along them
    ERROR_ALONG = 10


_steps = np.arange(VIEW_PX // STRIDE) * STRIDE + (STRIDE - 1) / 2
BLOCKS_PX = np.dstack(np.meshgrid(_steps, _steps))
_cell_mm = 2 * REACH_MM / VIEW_PX
VIEW_TO_MM = np.array([[_cell_mm, 0, _cell_mm / 2 - REACH_MM], [0, _cell_mm, _cell_mm / 2 - REACH_MM], [0, 0, 1]])
BLOCKS_MM = (BLOCKS_PX + 0.5) * _cell_mm - REACH_MM


def sizes_of(board: Board) -> Array:
    """How far from the centre its lines are, and last its edge."""
    return np.array([*(board.rings_mm if isinstance(board, CrokinoleBoard) else board.base_lines_mm), board.edge_mm])


def resized(points_mm: Array, game: Game, sizes_mm: Array, new_sizes_mm: Array) -> Array:
    """Where these points lie once the board's lines have been moved to other distances."""
    old, new = (np.array([0, *sizes, sizes[-1] + 1e4]) for sizes in (sizes_mm, new_sizes_mm))
    far_mm = np.abs(points_mm) if game == Game.CARROM else np.linalg.norm(points_mm, axis=-1, keepdims=True)
    return points_mm * np.interp(far_mm, old, new) / (far_mm + 1e-9)


def normals_at(points_mm: Array, game: Game) -> Array:
    """The direction across the lines that are nearest to each point."""
    if game == Game.CARROM:
        points_mm = points_mm * (np.abs(points_mm) == np.abs(points_mm).max(axis=-1, keepdims=True))
    return points_mm / (np.linalg.norm(points_mm, axis=-1, keepdims=True) + 1e-9)


def view_of(picture_bgr: Array, view_to_px: Array) -> Array:
    """A view, by its homography to the picture. Pixels are averaged first, so that thin lines don't break up."""
    middle = np.array([[(0, 0), (1, 0), (0, 1)]]) + VIEW_PX / 2
    here, *ends = cv2.perspectiveTransform(middle, view_to_px)[0]
    size = np.array(picture_bgr.shape[1::-1])
    small = np.ceil(size / np.maximum(np.linalg.norm(np.array(ends) - here, axis=0), 1))
    x, y = small / size
    shrunk = cv2.resize(picture_bgr, small.astype(int).tolist(), interpolation=cv2.INTER_AREA)
    to_shrunk = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]]) @ view_to_px
    return cv2.warpPerspective(shrunk, to_shrunk, (VIEW_PX, VIEW_PX), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def net_inputs(view_bgr: Array, aligning: bool) -> tuple[Array, Array]:
    """The view at an even exposure, and the hints for each block: the job, and when aligning the block's place."""
    middle = view_bgr[VIEW_PX // 5 : -VIEW_PX // 5 : 4, VIEW_PX // 5 : -VIEW_PX // 5 : 4]
    view = view_bgr.transpose(2, 0, 1)[::-1].astype(np.float32) * np.float32(2.5 / (middle.mean() + 20)) - 2
    hints = np.dstack([np.ones(BLOCKS_MM.shape[:2]), BLOCKS_MM / PLACE_UNIT_MM]).transpose(2, 0, 1) * aligning
    return view, hints.astype(np.float32)
