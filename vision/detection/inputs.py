"""What the net is given, and what its outputs mean. Training and the product both go by this file."""

from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.straighten import Straightener
from referee.model.board import Board, CarromBoard

CELL_MM = 2.0
REACH_MM = 384.0  # takes in a disc in the ditch, or one against carrom's frame
STRIDE = 4  # cells to a block, for which the net gives one answer
BLOCK_MM = STRIDE * CELL_MM
BLOCKS = int(2 * REACH_MM / BLOCK_MM)  # a side
DARK = 12.0  # grey levels added before taking logarithms, so that noise in the dark stays small


class Hint(IntEnum):
    """What calibration knows of a block."""

    LEAN_X = 0  # which way walls lean
    LEAN_Y = 1
    BEYOND_EDGE = 2  # from -1 well inside the playing surface to 1 well outside it
    LOOKALIKE = 3  # from 2 on the centre or a pocket, to 0 away from them
    CARROM = 4
    OUT_OF_PICTURE = 5


HINTS = len(Hint)


class Output(IntEnum):
    DISC = 0  # the logit that the middle of a disc's top face is in or next to this block
    X = 1  # from the block's middle to where that disc stands, in blocks
    Y = 2
    RADIUS = 3  # the logarithm of its radius, in USUAL_RADIUS_MM
    RISE = 4  # of its top face above the view's plane, in blocks
    ERROR = 5  # the logarithm of the mean error of X and Y, in millimetres
    HOLE = 6  # the logit that it is flat in the hole
    OUT = 7  # and that it is in the ditch or a pocket
    COVER = 8  # the logit that an arm or clutter hides this block


USUAL_RADIUS_MM = 16.0


def blocks_mm(straightener: Straightener) -> Array:
    """The middle of each block."""
    return straightener.grid_mm[::STRIDE, ::STRIDE] + (STRIDE - 1) / 2 * CELL_MM


def beyond_edge_mm(board: Board, points_mm: ArrayLike) -> Array:
    """How far outside the playing surface these points are."""
    sizes_mm = np.abs(points_mm)
    x, y = sizes_mm[..., 0], sizes_mm[..., 1]
    return (np.maximum(x, y) if isinstance(board, CarromBoard) else np.sqrt(x * x + y * y)) - board.edge_mm


def hints(board: Board, straightener: Straightener) -> Array:
    """Each `Hint` for each block, channels first."""
    blocks, carrom = blocks_mm(straightener), isinstance(board, CarromBoard)
    lean = straightener.camera.lean(blocks)
    ground = blocks + lean * straightener.height_mm
    lookalikes = [(0, 0), *(board.pockets_mm if isinstance(board, CarromBoard) else ())]
    from_lookalike = np.min([np.linalg.norm(ground - spot, axis=-1) for spot in lookalikes], axis=0)
    layers = (
        *np.moveaxis(lean / np.sqrt(1 + np.linalg.norm(lean, axis=-1, keepdims=True)), -1, 0),
        np.clip(beyond_edge_mm(board, ground) / 32, -1, 1),
        np.clip(2 - from_lookalike / 20, 0, 2),
        np.full(blocks.shape[:2], carrom),
        1 - in_blocks(straightener.in_picture),
    )
    return np.array(layers, np.float32)


def in_blocks(mask: Array) -> Array:
    """The mean of each block's cells."""
    return cv2.resize(mask.astype(np.float32), None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)


def surface_bgr(view: Array, hints: Array) -> Array:
    """The playing surface's usual colour."""
    seen = view[::STRIDE, ::STRIDE][(hints[Hint.BEYOND_EDGE] < 0) & (hints[Hint.OUT_OF_PICTURE] == 0)]
    return np.median(seen, axis=0) if len(seen) else np.zeros(3)


def contrast_table(surface: Array) -> Array:
    """Turns 8-bit values into their log ratio to the surface's grey level, which the exposure hardly changes."""
    return np.log((np.arange(256, dtype=np.float32) + DARK) / np.float32(surface.mean() + DARK))
