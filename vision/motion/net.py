"""The motion net, which marks the discs, streaks and hands in a top view. Training and the product share this file.

It compares a frame with the empty board and with an earlier frame, and was trained on simulated play.
"""

from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.nets import ask, scores_of
from vision.detection.inputs import USUAL_RADIUS_MM, beyond_edge_mm
from vision.geometry import distances, lengths
from vision.motion.top_view import CELL_MM, REACH_MM, Rectifier

WEIGHTS = Path(__file__).with_name("motion.onnx")
BLOCK_MM = 2 * CELL_MM  # the net gives one answer for each block
BLOCKS = round(2 * REACH_MM / BLOCK_MM)  # a side
STREAK_UNIT_MM = 64.0
LEAST_ODDS = -3.0  # a fainter peak is not worth keeping

_NEIGHBOURS = np.ones((3, 3), np.uint8)
# For a block in each row, the rows of the nine blocks at and round it; and the same for columns.
_NEAR_ROWS, _NEAR_COLUMNS = (
    (np.arange(BLOCKS)[:, None] + steps - 1).clip(0, BLOCKS - 1) for steps in np.divmod(np.arange(9), 3)
)

# Something in one frame that may be a disc. All odds are logarithms.
BLOB = np.dtype(
    [
        ("at_mm", np.float32, 2),  # where it was in the middle of the exposure
        ("odds", np.float32),  # that it is a disc
        ("moving", np.float32),  # the odds that it has moved since the earlier frame
        ("held", np.float32),  # the odds that fingers are at it
        ("streak_mm", np.float32, 2),  # how far it went during the exposure, in this direction or the opposite one
        ("look", np.float32, 3),  # its face's own colour against the surface's, as it would be at rest in even light
        ("look_error", np.float32),  # one standard deviation of each part of `look`
        ("radius_mm", np.float32),
    ]
)


class Output(IntEnum):
    DISC = 0  # the logit that a disc on the surface, or in a hand, has its middle in or next to this block
    SUNK = 1  # the same for a disc in the hole, the ditch or a pocket, or beside the board
    HAND = 2  # the logit that a hand, an arm or a head hides this block
    X = 3  # from the block's middle to the disc's, in blocks
    Y = 4
    MOVING = 5
    HELD = 6
    STREAK_COS = 7  # the streak's length, in STREAK_UNIT_MM, times the cosine of twice its angle
    STREAK_SIN = 8
    LUMA = 9
    RED = 10
    BLUE = 11
    LOOK_ERROR = 12  # a logarithm
    RADIUS = 13  # the logarithm of the radius, in USUAL_RADIUS_MM


def is_free(blobs: Array) -> Array:
    """Whether each is plainly sliding by itself. At a hand's fingertips the net is seldom sure either way."""
    return (blobs["moving"] > 0.5) & (blobs["held"] < -2)


def hints(rectifier: Rectifier) -> Array:
    """(3, side, side): how far outside the surface each cell is, from -1 to 1, and which way walls lean there."""
    grid_mm, fit = rectifier.grid.grid_mm, rectifier.fit
    lean = fit.camera.lean(grid_mm)
    outside = np.where(rectifier.grid.in_picture, (beyond_edge_mm(fit.board, grid_mm) / 32).clip(-1, 1), 2)
    return np.array([outside, *np.moveaxis(lean / np.sqrt(1 + lengths(lean)[..., None]), -1, 0)], np.float32)


def answers(look: Array, earlier: Array, table: Array) -> Array:
    """The net's outputs, (outputs, blocks, blocks). Each input is (channels, side, side), and sides are whole 16s.

    Both looks are relative to the surface's usual one. `table` has the empty board's look in the same way, then where
    that has been seen and not only guessed, then the hints.
    """
    return ask(WEIGHTS, look=look[None], earlier=earlier[None], table=table[None])[0]


def blobs_in(said: Array) -> tuple[Array, Array]:
    """The peaks of the DISC output and those of the SUNK output, each with the likeliest first."""
    odds = said[: Output.SUNK + 1]
    most_near = np.array([cv2.dilate(each, _NEIGHBOURS) for each in odds])
    peaks = np.flatnonzero((odds >= most_near) & (odds > LEAST_ODDS))
    kinds, rows, columns = np.unravel_index(peaks[np.argsort(-odds.take(peaks))], odds.shape)
    blobs = _blobs_at(said, kinds, rows, columns)
    # A streak can have several peaks, and no two discs are nearer than a diameter.
    reach_mm = USUAL_RADIUS_MM + lengths(blobs["streak_mm"]) / 4
    same = (distances(blobs["at_mm"], blobs["at_mm"]) < reach_mm[:, None]) & (kinds[:, None] == kinds)
    is_first = same.argmax(axis=0) == np.arange(len(blobs)) if len(blobs) else True
    return blobs[is_first & (kinds == Output.DISC)], blobs[is_first & (kinds == Output.SUNK)]


def blobs_near(said: Array, kind: Output, points_mm: Array) -> Array:
    """What the net says of a disc at each of these points, (n, 2), whether or not it has a peak there."""
    columns, rows = ((points_mm + REACH_MM) // BLOCK_MM).astype(int).T
    return _blobs_at(said, np.full(len(rows), kind), rows, columns)


def blocks_near(points_mm: Array) -> tuple[Array, Array]:
    """The rows and the columns, (n, 9), of the block under each point and of its eight neighbours."""
    columns, rows = ((points_mm + REACH_MM) // BLOCK_MM).astype(int).T
    return _with_neighbours(rows, columns)


def _with_neighbours(rows: Array, columns: Array) -> tuple[Array, Array]:
    return _NEAR_ROWS.take(rows, axis=0, mode="clip"), _NEAR_COLUMNS.take(columns, axis=0, mode="clip")


def _blobs_at(said: Array, kinds: Array, rows: Array, columns: Array) -> Array:
    """Each of these blocks votes together with its eight neighbours, by the odds of its kind of disc."""
    rows, columns = _with_neighbours(rows, columns)
    votes = said.reshape(len(said), -1).take(rows * BLOCKS + columns, axis=1)
    votes[Output.X] += columns + 0.5
    votes[Output.Y] += rows + 0.5
    odds = votes[kinds, np.arange(len(kinds))]
    weights = scores_of(odds) ** 2 + 1e-12
    mean = np.einsum("obv,bv->ob", votes, weights / weights.sum(axis=-1, keepdims=True))
    doubled = mean[Output.STREAK_COS] + 1j * mean[Output.STREAK_SIN]
    streak = STREAK_UNIT_MM * np.sqrt(doubled * np.abs(doubled))  # of the same length, at half the angle
    blobs = np.empty(len(rows), BLOB)
    blobs["at_mm"] = BLOCK_MM * mean[Output.X : Output.Y + 1].T - REACH_MM
    blobs["odds"] = odds.max(axis=-1)
    blobs["moving"], blobs["held"] = mean[Output.MOVING], mean[Output.HELD]
    blobs["streak_mm"][:, 0], blobs["streak_mm"][:, 1] = streak.real, streak.imag
    blobs["look"] = mean[Output.LUMA : Output.BLUE + 1].T
    blobs["look_error"] = np.exp(mean[Output.LOOK_ERROR])
    blobs["radius_mm"] = USUAL_RADIUS_MM * np.exp(mean[Output.RADIUS])
    return blobs
