"""Remembers how a picture looked across the board's lines, and finds those patterns again in later ones.

Patterns are compared by correlation, so light doesn't matter, and those under an arm or a disc drop out.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.picture import Picture
from calibration.plane import px_per_mm
from calibration.trace import Comb, Curve, Sightings

ALIKE = 0.85  # the correlation at which a station is recognised
FAINTEST = 1.2  # grey levels, as a standard deviation: a flatter station can't be recognised
WIDTH = 3  # rows averaged along the line


@dataclass(frozen=True)
class Search:
    step_mm: float  # between samples
    least_px: float  # and in the pixels of a small picture
    half: int  # of a station's pattern, in steps
    reach: int


class Patterns:
    """The patterns for one search, in pictures of one size."""

    def __init__(self, first: Picture, camera: Camera, curves: list[Curve], search: Search) -> None:
        self._curves, self._search = curves, search
        self._scale = np.array(first.size_px, np.float32) / np.array(camera.size_px, np.float32)
        step_px = max(search.step_mm * px_per_mm(camera)[0], search.least_px / self._scale[0])
        self._step_mm, self._shrink = step_px / px_per_mm(camera)[0], first.shrink_for(step_px * self._scale[0])
        self._lay(camera)
        self._patterns = _detrended(self._rows(first)[:, search.reach : -search.reach])
        self._contrast = np.linalg.norm(self._patterns, axis=1)
        self.usable = self._contrast > FAINTEST * np.sqrt(self._patterns.shape[1])

    def sight(self, picture: Picture, camera: Camera) -> Sightings:
        """Where each station's pattern is now, near where this camera has it. Misses are counted in steps."""
        if camera is not self._camera:
            self._lay(camera)
        windows = _detrended(sliding_window_view(self._rows(picture), self._patterns.shape[1], axis=1))
        alike = (windows @ self._patterns[..., None])[..., 0]
        alike /= np.linalg.norm(windows, axis=2) * self._contrast[:, None] + 1e-3
        best = alike[:, 1:-1].argmax(axis=1) + 1
        before, peak, after = np.take_along_axis(alike, best[:, None] + (-1, 0, 1), axis=1).T
        offsets = (
            best - self._search.reach + np.clip((after - before) / (2 * (2 * peak - before - after) + 1e-6), -1, 1)
        )
        weights = 1.0 * (self.usable & (peak > ALIKE) & (peak >= np.maximum(before, after)))
        ends = np.cumsum([len(comb.at_px) for comb in self._combs])[:-1]
        parts = enumerate(zip(self._combs, np.split(offsets, ends), np.split(weights, ends), strict=True))
        return Sightings.joined([comb.sighted(index, at, self._step_px, weight) for index, (comb, at, weight) in parts])

    def _lay(self, camera: Camera) -> None:
        self._camera, self._combs = camera, [Comb(camera, curve) for curve in self._curves]
        self._step_px = self._step_mm * px_per_mm(camera)[0]
        half = self._search.half + self._search.reach
        grid_px = np.concatenate([comb.grid_px(half, self._step_px, WIDTH) for comb in self._combs])
        self._grid = (grid_px + 0.5) * self._scale - 0.5

    def _rows(self, picture: Picture) -> Array:
        """The brightness across each station, which is flat for one outside the picture."""
        length = self._grid.shape[1]
        rows = picture.sample(self._grid, self._shrink).reshape(-1, WIDTH, length).mean(axis=1)
        rows = cv2.GaussianBlur(rows, (5, 1), 1)  # so that a change of focus leaves a pattern much the same
        return rows * picture.holds(self._grid[WIDTH // 2 :: WIDTH, length // 2])[:, None]


def _detrended(rows: Array) -> Array:
    """The rows less their level and slope, which the light sets."""
    basis = np.linalg.qr(np.vander(np.arange(rows.shape[-1], dtype=np.float32), 2))[0]
    return rows - rows @ basis @ basis.T
