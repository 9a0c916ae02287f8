"""The two kinds of frame: one over a BGR picture, and one over the planes that a video decoder gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.straighten import Box, Straightener
from vision.sources.colours import Coding

Size = tuple[int, int]

HOLE_S = 1.0  # frames further apart than this may have missed a whole shot


@dataclass(frozen=True, eq=False)
class PictureFrame:
    """A frame over an 8-bit BGR picture, which nobody may change afterwards."""

    t: float
    picture: Array

    @property
    def size_px(self) -> Size:
        return self.picture.shape[1], self.picture.shape[0]

    def grey(self) -> Array:
        return self._grey

    @cached_property
    def _grey(self) -> Array:
        return cv2.cvtColor(self.picture, cv2.COLOR_BGR2GRAY)

    def colour(self, box: Box | None = None, shrink: int = 1) -> Array:
        return _cut(self.picture, (1, 1), box or (0, 0, *self.size_px), shrink)

    def straightened(self, grid: Straightener) -> Array:
        return grid.view_of_part(self.colour(grid.box, grid.shrink), grid.box)


@dataclass(frozen=True)
class Layout:
    """How a video's planes make up its pictures."""

    size_px: Size
    steps_px: tuple[Size, ...]  # for each plane, the pixels across and down that one sample covers
    to_bgr: Callable[[Array], Array]
    coding: Coding | None = None  # None where only `to_bgr` can make sense of the planes, as in HDR


@dataclass(frozen=True, eq=False)
class PlanarFrame:
    """A frame over upright 8-bit Y, U and V planes. Only what is asked for is ever converted."""

    t: float
    planes: Sequence[Array]
    layout: Layout

    @property
    def size_px(self) -> Size:
        return self.layout.size_px

    def grey(self) -> Array:
        return self.planes[0]

    def colour(self, box: Box | None = None, shrink: int = 1) -> Array:
        return self.layout.to_bgr(self._yuv(box or (0, 0, *self.size_px), shrink))

    def straightened(self, grid: Straightener) -> Array:
        return self.layout.to_bgr(grid.view_of_part(self._yuv(grid.box, grid.shrink), grid.box))

    def _yuv(self, box: Box, shrink: int) -> Array:
        steps = self.layout.steps_px
        return cv2.merge([_cut(plane, step, box, shrink) for plane, step in zip(self.planes, steps, strict=True)])


def _cut(plane: Array, step_px: Size, box: Box, shrink: int) -> Array:
    """The part of a plane that lies in a box, with one sample for each whole block of `shrink` pixels."""
    (left, top, right, bottom), (step_x, step_y) = box, step_px
    width, height = (right - left) // shrink, (bottom - top) // shrink
    right, bottom = left + width * shrink, top + height * shrink
    if left % step_x or right % step_x or top % step_y or bottom % step_y:  # the box's edges run through samples
        centre = (shrink - step_x) / 2 + left, (shrink - step_y) / 2 + top
        places = np.array([[shrink, 0, centre[0]], [0, shrink, centre[1]]]) / [[step_x], [step_y]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(plane, places, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    part = plane[top // step_y : bottom // step_y, left // step_x : right // step_x]
    while part.shape[1] >= 2 * width and part.shape[0] >= 2 * height:  # OpenCV halves far faster than it quarters
        part = cv2.resize(part, (part.shape[1] // 2, part.shape[0] // 2), interpolation=cv2.INTER_AREA)
    return part if part.shape[:2] == (height, width) else cv2.resize(part, (width, height))
