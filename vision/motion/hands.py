"""Where hands, arms and heads are, and how far any point is from one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from vision.motion.net import BLOCK_MM

FAR_MM = 120  # beyond which the distance doesn't matter


@dataclass(frozen=True, eq=False)
class HandMap:
    """What hands hide, on a square grid of the motion net's blocks round the board's centre."""

    mask: Array  # (side, side), or (frames, side, side) for a stack of maps

    @classmethod
    def stacked(cls, maps: Sequence["HandMap"]) -> "HandMap":
        """Single maps as one stack, which takes over the distances that they have worked out."""
        stack = cls(np.array([each.mask for each in maps]))
        vars(stack)["_distances_mm"] = np.concatenate([each._distances_mm for each in maps])
        return stack

    def clear_mm(self, points_mm: ArrayLike, frames: ArrayLike = 0) -> Array:
        """How far each point is from a hand, or minus its depth inside one. In a stack, `frames` picks the maps."""
        side = self.mask.shape[-1]
        cells = np.minimum(np.maximum(np.divide(points_mm, BLOCK_MM) + side / 2, 0), side - 1).astype(int)
        flat = (np.multiply(frames, side) + cells[..., 1]) * side + cells[..., 0]
        return self._distances_mm.take(flat).astype(float)

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        """The distances are left out of a copy."""
        return HandMap, (self.mask,)

    @cached_property
    def _distances_mm(self) -> Array:
        maps = self.mask.reshape(-1, *self.mask.shape[-2:]).view(np.uint8)
        distances_mm = np.full(maps.shape, FAR_MM, np.int8)
        for mask, each in zip(maps, distances_mm, strict=True):
            if mask.any():
                outside, inside = (cv2.distanceTransform(part, cv2.DIST_L2, 3) for part in (1 - mask, mask))
                each[:] = BLOCK_MM * (outside - inside).clip(-FAR_MM / BLOCK_MM, FAR_MM / BLOCK_MM)
        return distances_mm
