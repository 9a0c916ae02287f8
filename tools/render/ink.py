"""A transparent sheet that a board's lines and lettering are printed on."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from calibration.arrays import Array
from tools.render.canvas import Canvas
from tools.render.materials import Bgr, look_up, noise

TEXELS_A_MM = 2
REACH_MM = 384
SHIFT = 4  # bits of a texel that OpenCV draws to


class Ink:
    """Holds BGRA whose colours are already multiplied by their alpha."""

    def __init__(self) -> None:
        self._sheet = np.zeros((2 * REACH_MM * TEXELS_A_MM,) * 2 + (4,), np.uint8)

    def line(self, points_mm: ArrayLike, colour: Bgr, width_mm: float, alpha: float = 1.0) -> None:
        thickness = max(1, round(width_mm * TEXELS_A_MM - 1))  # smoothing adds a texel
        cv2.polylines(self._sheet, [_texels(points_mm)], False, _bgra(colour, alpha), thickness, cv2.LINE_AA, SHIFT)

    def fill(self, points_mm: ArrayLike, colour: Bgr, alpha: float = 1.0) -> None:
        cv2.fillPoly(self._sheet, [_texels(points_mm)], _bgra(colour, alpha), cv2.LINE_8, SHIFT)

    def text(self, words: str, at_mm: complex, up: complex, height_mm: float, colour: Bgr, weight: int) -> None:
        """Letter `words` round a point, with their tops toward the unit vector `up`."""
        side = 32 * len(words) + 24
        letters: Array = np.zeros((side, side), np.uint8)
        (wide, tall), _ = cv2.getTextSize(words, cv2.FONT_HERSHEY_SIMPLEX, 1, 2)
        cv2.putText(letters, words, ((side - wide) // 2, (side + tall) // 2), cv2.FONT_HERSHEY_SIMPLEX, 1, 255, 2)
        letters = cv2.dilate(letters, np.ones((weight, weight)))
        rows, columns = np.nonzero(cv2.resize(letters, None, fx=3, fy=3) > 127)
        places = at_mm + (columns + 1j * rows - 1.5 * side * (1 + 1j)) * 1j * up * height_mm / 66
        x, y = np.clip(_texels(places) >> SHIFT, 0, len(self._sheet) - 1).T
        self._sheet[y, x] = _bgra(colour, 1)

    def print_on(self, colours: Array, canvas: Canvas, wear: float, rng: Generator) -> Array:
        """Lay the print over a picture of the bare surface. `wear` runs from 0 for new to 1 for gone."""
        fine_mm, coarse_mm = canvas.camera.mm_per_px((0, 0))
        sheet, texel_mm = self._sheet, 1 / TEXELS_A_MM
        if fine_mm > 0.7:
            sheet, texel_mm = cv2.resize(sheet, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * texel_mm
        if fine_mm > 1.2:
            sheet = cv2.GaussianBlur(sheet, (3, 3), 0.35 * fine_mm)
        places = canvas.ground_mm / texel_mm + (len(sheet) - 1) / 2 * (1 + 1j)
        seen = look_up(sheet, places)
        if coarse_mm > 1.3 * fine_mm:  # a foreshortened pixel spans several texels, and lines would break up
            step = np.gradient(places, axis=0) / 3
            either_side = cv2.addWeighted(look_up(sheet, places - step), 0.5, look_up(sheet, places + step), 0.5, 0)
            seen = cv2.addWeighted(seen, 1 / 3, either_side, 2 / 3, 0)
        if wear:
            patches = noise(rng, places.shape, 8) * 0.25 + noise(rng, places.shape, 150) * 0.15
            left = np.clip(1 - wear + patches * min(2 * wear, 1.4 - wear), 0, 1)
            seen = cv2.multiply(seen, cv2.merge([left] * 4), dtype=cv2.CV_8U)
        bare = cv2.cvtColor(255 - cv2.extractChannel(seen, 3), cv2.COLOR_GRAY2BGR)
        return cv2.add(cv2.multiply(colours, bare, scale=1 / 255), cv2.cvtColor(seen, cv2.COLOR_BGRA2BGR))


def arc(centre_mm: complex, radius_mm: float, start: float = 0.0, sweep: float = 2 * np.pi) -> Array:
    """Points along a circle. Angles are in radians."""
    return centre_mm + radius_mm * np.exp(1j * (start + np.linspace(0, sweep, 24 + int(radius_mm * 0.7))))


def _texels(points_mm: ArrayLike) -> Array:
    places = (np.asarray(points_mm) + REACH_MM * (1 + 1j)) * TEXELS_A_MM - (0.5 + 0.5j)
    return np.round(np.column_stack([places.real, places.imag]) * 2**SHIFT).astype(np.int32)


def _bgra(colour: Bgr, alpha: float) -> tuple[float, ...]:
    return tuple(alpha * channel for channel in (*colour, 255))
