"""Finds the parts of a top view that have changed, so that the motion net need look nowhere else."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Array

SIDE = 4  # cells to a patch, which is then half a disc across
TILE = 4  # patches to the side of the net's coarsest cell; what it is shown is made of whole tiles
REACH = 2  # patches over which a change alters what the net says, and again round those, for it to see
FAINTEST, OVER_NOISE = 0.015, 4.0  # a change is beyond the first, and so many times the median one
REPEATED = 0.025  # the most by which a frame that is only repeated differs

Part = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Patches:
    means: Array  # (3, rows, columns): the look of each patch
    basis: Array  # and as it was when the net last looked there; a slow change adds up against this
    changed: Array  # since the frame before
    due: Array  # to be looked at: what has changed, and what had, since a disc there may have stopped
    version: int  # of the background

    @classmethod
    def of(cls, look: Array, version: int) -> "Patches":
        means = _means(look)
        return cls(means, means, np.zeros(means.shape[1:], bool), np.ones(means.shape[1:], bool), version)

    def followed_by(self, look: Array, version: int) -> "Patches":
        means = _means(look)
        change = np.abs(means - self.basis).max(axis=0)
        changed = change > max(FAINTEST, OVER_NOISE * float(np.median(change[::3, ::3])))
        due = cv2.dilate((changed | self.changed).view(np.uint8), np.ones((2 * REACH + 1,) * 2, np.uint8)).view(bool)
        due |= version != self.version
        return Patches(means, np.where(due, means, self.basis), changed, due, version)

    def parts(self) -> Iterator[tuple[Part, Part, Part]]:
        """For each part that is due: the cells to show the net, the same as blocks, and the blocks in it to keep."""
        boxes = cv2.connectedComponentsWithStats(self.due.view(np.uint8))[2][1:, :4]
        firsts, lasts = boxes[:, 1::-1], boxes[:, 1::-1] + boxes[:, :1:-1]
        lows = ((firsts - REACH) // TILE * TILE).clip(0)
        highs = (-((-lasts - REACH) // TILE) * TILE).clip(max=len(self.due))
        if (highs - lows + TILE).prod(axis=1).sum() > self.due.size:
            yield (np.s_[:, :],) * 3
            return
        for first, last, low, high in zip(firsts, lasts, lows, highs, strict=True):
            yield _part(SIDE * low, SIDE * high), _part(2 * low, 2 * high), _part(2 * (first - low), 2 * (last - low))


def is_repeated(look: Array, patches: Patches) -> bool:
    """Whether a look is the same picture as the one that has these patches."""
    return bool(np.abs(_means(look) - patches.means).max() < REPEATED)


def _means(look: Array) -> Array:
    rows = cv2.resize(look.reshape(-1, look.shape[-1]), None, fx=1 / SIDE, fy=1 / SIDE, interpolation=cv2.INTER_AREA)
    return rows.reshape(len(look), -1, rows.shape[-1])


def _part(low: Array, high: Array) -> Part:
    return slice(low[0], high[0]), slice(low[1], high[1])
