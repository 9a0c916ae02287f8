"""Calibration by hand: a person drags four handles onto the board."""

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.find import find_near
from calibration.fit import BoardNotFound, Fit
from calibration.lens import camera_for
from calibration.plane import CORNERS, across, px_per_mm, square_at
from calibration.quality import advice_on
from referee.model.board import SHOOTING_LINE_MM, Board, CarromBoard, CrokinoleBoard, Game

SNAP_MM = 30.0  # lines further than this from where the handles put them are not the ones that the person meant
HANDLE_ERROR_PX = 3.0  # of a careful drag
SMALLEST_SIDE_PX = 20.0
UNSNAPPED = (
    "No printed lines were found under the outline that was set by hand, so every call rests on the handles. "
    "Check that the outline sits on the board's lines."
)


def handles_px(fit: Fit) -> Array:
    """Four points, clockwise: where the quadrant lines meet the shooting line, or the middles of the pockets."""
    return fit.camera.to_px(CORNERS * _handle_mm(fit.board))


def fit_from_handles(picture_bgr: Array, game: Game, handles_px: ArrayLike) -> Fit:
    """The board at these handles, snapped to the picture's lines if they are near. Raises `BoardNotFound`."""
    size_px = (picture_bgr.shape[1], picture_bgr.shape[0])
    board = CrokinoleBoard() if game == Game.CROKINOLE else CarromBoard(base_seen=False)
    plane = square_at(_clockwise(np.asarray(handles_px, float), size_px)).scaled(_handle_mm(board))
    if snapped := find_near(picture_bgr, game, plane, SNAP_MM):
        return snapped
    camera = camera_for(plane, size_px)
    return Fit(board, camera, HANDLE_ERROR_PX / px_per_mm(camera)[0], advice_on(board, camera), UNSNAPPED)


def _handle_mm(board: Board) -> float:
    """How far along each axis a handle is."""
    return SHOOTING_LINE_MM / np.sqrt(2) if isinstance(board, CrokinoleBoard) else abs(board.pockets_mm[0][0])


def _clockwise(handles: Array, size_px: tuple[int, int]) -> Array:
    """The handles in order round the board from the first, however they were crossed in dragging."""
    if handles.shape == (4, 2) and (np.abs(handles) < 3 * max(size_px)).all():
        x, y = (handles - handles.mean(axis=0)).T
        angles = np.arctan2(y, x)
        ordered = handles[np.argsort((angles - angles[0]) % (2 * np.pi))]
        sides = np.roll(ordered, -1, axis=0) - ordered
        turns = (across(sides) * np.roll(sides, -1, axis=0)).sum(axis=1)
        if turns.min() > max(SMALLEST_SIDE_PX**2, 0.15 * turns.max()):
            return ordered
    raise BoardNotFound("Those handles don't outline a board. Put one on each of its four marks, well apart.")
