"""Where hands, arms and heads are, as a coarse map of the distance from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array

CELL_MM = 8.0
FAR_MM = 120  # beyond which the distance doesn't matter


@dataclass(frozen=True, eq=False)
class HandMap:
    """Millimetres from the nearest hand, on a square grid round the board's centre; inside one, minus the depth."""

    cells: Array  # (side, side), or (frames, side, side) for a stack of maps

    @classmethod
    def of(cls, mask: Array, cell_mm: float) -> "HandMap":
        side = round(len(mask) * cell_mm / CELL_MM)
        coarse = cv2.resize(mask.view(np.uint8), (side, side), interpolation=cv2.INTER_LINEAR)
        if not coarse.any():
            return cls(np.full(coarse.shape, FAR_MM, np.int8))
        outside, inside = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (1 - coarse, coarse))
        return cls((CELL_MM * (outside - inside).clip(-FAR_MM / CELL_MM, FAR_MM / CELL_MM)).astype(np.int8))

    @classmethod
    def stacked(cls, maps: Sequence["HandMap"]) -> "HandMap":
        return cls(np.stack([each.cells for each in maps]))

    def overall(self) -> "HandMap":
        """Wherever any map of a stack has a hand."""
        return HandMap(self.cells.min(axis=0))

    def clear_mm(self, points_mm: ArrayLike, frames: ArrayLike = 0) -> Array:
        """How far each point is from a hand; in a stack, in the map that `frames` gives for it."""
        side = self.cells.shape[-1]
        cells = np.minimum(np.maximum(np.divide(points_mm, CELL_MM) + side / 2, 0), side - 1).astype(int)
        return self.cells.take((np.multiply(frames, side) + cells[..., 1]) * side + cells[..., 0]).astype(float)
