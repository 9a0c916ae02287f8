"""The board as it would look from straight above."""

import copy
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.camera import Camera

Box = tuple[int, int, int, int]  # left, top, right, bottom in pixels; right and bottom are outside it

MOST_SHRINK = 8


class Straightener:
    """Resamples pictures onto a square grid of cells that lies `height_mm` above the surface.

    At a disc's height, its top face is a true circle and its middle is over the place where it stands.
    """

    def __init__(self, camera: Camera, reach_mm: float, cell_mm: float, height_mm: float = 0.0) -> None:
        self.camera, self.cell_mm, self.height_mm = camera, cell_mm, height_mm
        self.cells = 8 * int(np.ceil(reach_mm / cell_mm / 4))  # a side; whole eights suit pyramids and nets
        self.grid_mm = self.to_mm(np.dstack(np.meshgrid(np.arange(self.cells), np.arange(self.cells))))
        self._grid_px: Array = camera.to_px(self.grid_mm, height_mm).astype(np.float32)
        self.in_picture = ((self._grid_px >= 0) & (self._grid_px <= np.array(camera.size_px) - 1)).all(axis=-1)
        # Averaging pixels first keeps thin lines from breaking up; it stops where it would blur the cells.
        cell_px = cell_mm / camera.mm_per_px((0, 0))[1]
        self.shrink = 2 ** int(np.log2(np.clip(1.25 * cell_px, 1, MOST_SHRINK)))
        self.box = self._box()
        self._maps: dict[tuple[Box, tuple[int, ...]], tuple[Array, Array]] = {}
        self._warped: tuple[Array, Self] | None = None  # the last that was asked for

    def warped(self, homography: Array) -> Self:
        """The same grid, for a picture in which the camera's pixels have moved by a homography."""
        if self._warped and self._warped[0] is homography:
            return self._warped[1]
        grid = copy.copy(self)
        grid._grid_px, grid._maps = cv2.perspectiveTransform(self._grid_px, homography), {}
        grid.box, grid._warped = grid._box(), None
        self._warped = homography, grid
        return grid

    def to_mm(self, cells: ArrayLike) -> Array:
        return (np.asarray(cells, float) - (self.cells - 1) / 2) * self.cell_mm

    def to_cells(self, points_mm: ArrayLike) -> Array:
        return np.asarray(points_mm, float) / self.cell_mm + (self.cells - 1) / 2

    def view(self, picture: Array) -> Array:
        """Straighten a whole picture of the camera's size."""
        left, top, right, bottom = self.box
        part = picture[top:bottom, left:right]
        if self.shrink > 1:
            part = cv2.resize(part, None, fx=1 / self.shrink, fy=1 / self.shrink, interpolation=cv2.INTER_AREA)
        return self.view_of_part(part, self.box)

    def view_of_part(self, part: Array, box: Box) -> Array:
        """Straighten a picture, of any size, of what lies in `box`."""
        key = (box, part.shape[:2])
        if key not in self._maps:
            scale = np.array(part.shape[1::-1]) / (box[2] - box[0], box[3] - box[1])
            to_part = np.column_stack([np.diag(scale), (0.5 - np.array(box[:2])) * scale - 0.5])
            self._maps[key] = cv2.convertMaps(cv2.transform(self._grid_px, to_part), np.empty(0), cv2.CV_16SC2)
        return cv2.remap(part, *self._maps[key], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _box(self) -> Box:
        """The part of the picture that the grid needs, in whole blocks so that it shrinks exactly."""
        block = max(2, self.shrink)
        last = np.array(self.camera.size_px) // block
        border = np.concatenate([*self._grid_px[[0, -1]], *self._grid_px[:, [0, -1]].swapaxes(0, 1)])
        low = np.clip(border.min(axis=0) // block - 1, 0, last - 1).astype(int) * block
        high = np.clip(border.max(axis=0) // block + 2, 1, last).astype(int) * block
        return int(low[0]), int(low[1]), int(high[0]), int(high[1])
