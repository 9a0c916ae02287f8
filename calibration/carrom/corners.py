"""The four corners of a carrom board side by side, for finding what they all have."""

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.picture import Picture
from calibration.plane import CORNERS, View

CELL_MM = 2.0


class Corners:
    """Square patches along the diagonals, mirrored so that rows and columns both run outwards.

    Something is looked for between two distances along each axis, give or take some slack in each corner.
    """

    def __init__(
        self, picture: Picture, view: View, span_mm: tuple[float, float], slack_mm: float, pad_mm: float
    ) -> None:
        self.view, self.pad, self.slack = view, int(pad_mm / CELL_MM) + 1, int(slack_mm / CELL_MM)
        self.count = int((span_mm[1] - span_mm[0]) / CELL_MM) + 2 * self.slack
        self.steps_mm = span_mm[0] + (np.arange(-self.pad, self.count + self.pad // 2) - self.slack) * CELL_MM
        self.grid_mm = CORNERS[:, None, None] * np.dstack(np.meshgrid(self.steps_mm, self.steps_mm))
        colours, in_view = picture.on_board(view, self.grid_mm.reshape(-1, len(self.steps_mm), 2), CELL_MM)
        self.colours, self.in_view = colours.reshape(4, -1, *colours.shape[1:]), in_view.reshape(self.grid_mm.shape[:3])

    def at(self, maps: Array, offset_mm: Array) -> Array:
        """For each place that is searched, the value of these maps at an offset from it."""
        x, y = np.rint(offset_mm / CELL_MM).astype(int) + self.pad
        return maps[:, y : y + self.count, x : x + self.count]

    def best(self, scores: Array) -> tuple[Array, tuple[Array, Array, Array]]:
        """Where the corners best agree on a place that is searched: each one's score, and its index."""
        window = np.ones((2 * self.slack + 1,) * 2, np.uint8)
        scores = np.array([cv2.GaussianBlur(each, (3, 3), 0.6) for each in scores])
        together = np.sum([np.diagonal(cv2.dilate(each, window)) for each in scores], axis=0)
        tops = np.flatnonzero(together == together.max())
        near = np.abs(np.arange(self.count) - tops[len(tops) // 2]) <= self.slack
        rows, columns = np.divmod((scores * np.outer(near, near)).reshape(4, -1).argmax(axis=1), self.count)
        index = np.arange(4), rows, columns
        return scores[index], index

    def to_px(self, index: tuple[Array, Array, Array], offset_mm: tuple[float, float] = (0, 0)) -> Array:
        each, rows, columns = index
        return self.view.to_px(self.grid_mm[each, rows + self.pad, columns + self.pad] + CORNERS * offset_mm)
