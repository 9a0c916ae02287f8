"""Finds the parts of a top view that have changed, so that the motion net need look nowhere else."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Array
from vision.motion.top_view import CELL_MM, REACH_MM

SIDE = 4  # cells to a patch, which is then half a disc across
TILE = 4  # patches to the side of the net's coarsest cell; what it is shown is made of whole tiles
REACH = 2  # patches over which a change alters what the net says, and again round those, for it to see
FAINTEST, OVER_NOISE = 0.015, 4.0  # a change is beyond the first, and so many times the median one
PLAIN = 0.04  # a larger change counts whatever the noise, or a creeping disc would be missed
REPEATED = 0.025  # the most by which a frame that is only repeated differs

Part = tuple[slice, slice]
WHOLE: Part = np.s_[:, :]


@dataclass(frozen=True, eq=False)
class Patches:
    means: Array  # (3, rows, columns): the look of each patch
    basis: Array  # and as it was when the net last looked there; a slow change adds up against this
    changed: Array  # since the frame before
    due: Array  # to be looked at: what has changed, and what had or was said to move, since it may have stopped
    version: int  # of the background

    @classmethod
    def of(cls, look: Array, version: int) -> "Patches":
        means = _means(look)
        return cls(means, means, np.zeros(means.shape[1:], bool), np.ones(means.shape[1:], bool), version)

    def followed_by(self, look: Array, version: int, moving_mm: Array) -> "Patches":
        """`moving_mm`, (n, 2), are the places of the discs that were last said to move."""
        means = _means(look)
        change = np.abs(means - self.basis).max(axis=0)
        some = np.sort(change[::3, ::3], axis=None)
        darkness = np.exp(-np.maximum(means[0], self.basis[0]).clip(max=0))  # by which a look magnifies noise
        changed = change > np.maximum(FAINTEST * darkness, OVER_NOISE * some[len(some) // 2]).clip(max=PLAIN)
        astir = changed | self.changed
        columns, rows = ((moving_mm + REACH_MM) // (SIDE * CELL_MM)).astype(int).clip(0, len(astir) - 1).T
        astir[rows, columns] = True
        due = cv2.dilate(astir.view(np.uint8), np.ones((2 * REACH + 1,) * 2, np.uint8)).view(bool)
        due |= version != self.version
        return Patches(means, np.where(due, means, self.basis), changed, due, version)

    def parts(self) -> list[tuple[Part, Part, Part]]:
        """For each part that is due: the cells to show the net, the same as blocks, and the blocks in it to keep."""
        parts, tiles = [], 0
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(self.due.view(np.uint8))[2][1:].tolist():
            rows, columns = _spans(top, height, len(self.due)), _spans(left, width, len(self.due))
            parts.append(((rows[0], columns[0]), (rows[1], columns[1]), (rows[2], columns[2])))
            tiles += math.prod((cells.stop - cells.start) // (SIDE * TILE) + 1 for cells in parts[-1][0])
        return parts if tiles * TILE**2 <= self.due.size else [(WHOLE, WHOLE, WHOLE)]


def is_repeated(look: Array, patches: Patches) -> bool:
    """Whether a look is the same picture as the one that has these patches."""
    return bool(np.abs(_means(look) - patches.means).max() < REPEATED)


def _means(look: Array) -> Array:
    rows = look.reshape(-1, look.shape[-1])
    while SIDE * rows.shape[1] > look.shape[-1]:  # OpenCV halves far faster than it quarters
        rows = cv2.resize(rows, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return rows.reshape(len(look), -1, rows.shape[-1])


def _spans(first: int, count: int, side: int) -> tuple[slice, slice, slice]:
    """For some patches along one axis: the cells of the whole tiles round them, those as blocks, and their own."""
    low = max((first - REACH) // TILE * TILE, 0)
    high = min(math.ceil((first + count + REACH) / TILE) * TILE, side)
    return slice(SIDE * low, SIDE * high), slice(2 * low, 2 * high), slice(2 * (first - low), 2 * (first + count - low))
