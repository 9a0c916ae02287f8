"""A picture that is being drawn, with what each pixel sees.

The lens is above everything, so of two things on one ray the higher is the nearer: heights serve as a depth buffer.
"""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.camera import Camera

RAY_STEP_PX = 4  # rays are worked out this far apart, and interpolated
HORIZON_MM = 6000


@dataclass(frozen=True)
class Canvas:
    camera: Camera
    picture: Array
    heights_mm: Array  # of what each pixel shows
    cover: Array  # 255 where an arm or clutter is drawn
    ground_mm: Array  # where each ray meets the plane of the surface
    light: Array  # how brightly each pixel is lit, round 1
    glare: Array  # the light that the surface mirrors there, in grey levels
    origin_px: tuple[int, int] = (0, 0)

    @classmethod
    def blank(cls, camera: Camera) -> Self:
        width, height = camera.size_px
        step = RAY_STEP_PX
        knots = [np.arange(-1, side // step + 2) * step + (step - 1) / 2 for side in (width, height)]
        coarse = np.clip(camera.to_mm(np.dstack(np.meshgrid(*knots))), -HORIZON_MM, HORIZON_MM).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=step, fy=step)[step : step + height, step : step + width]
        ground = np.ascontiguousarray(fine).view(np.complex64)[..., 0]
        level = np.zeros(ground.shape, np.float32)
        picture, cover = np.zeros((height, width, 3), np.uint8), np.zeros(ground.shape, np.uint8)
        return cls(camera, picture, level, cover, ground, level + 1, level.copy())

    def copy(self) -> Self:
        return replace(self, picture=self.picture.copy(), heights_mm=self.heights_mm.copy(), cover=self.cover.copy())

    def to_px(self, points_mm: ArrayLike, heights_mm: ArrayLike = 0.0) -> Array:
        points = np.asarray(points_mm)
        return self.camera.to_px(np.stack([points.real, points.imag], axis=-1), heights_mm) - self.origin_px

    def part(self, points_px: Array, margin_px: float = 2) -> Self | None:
        """The part round these pixels, which shares this canvas's memory. None if it is out of the picture."""
        size = self.cover.shape[::-1]
        left, top = np.clip(points_px.min(axis=0) - margin_px, 0, size).astype(int).tolist()
        right, bottom = np.clip(points_px.max(axis=0) + margin_px + 1, 0, size).astype(int).tolist()
        if min(right - left, bottom - top) < 3:
            return None
        layers = self.picture, self.heights_mm, self.cover, self.ground_mm, self.light, self.glare
        picture, heights, cover, ground, light, glare = (layer[top:bottom, left:right] for layer in layers)
        origin = self.origin_px[0] + left, self.origin_px[1] + top
        return type(self)(self.camera, picture, heights, cover, ground, light, glare, origin)

    def around(self, centres_mm: ArrayLike, heights_mm: ArrayLike, radius_mm: float) -> Self | None:
        """The part that shows level circles at these places and heights."""
        ring = np.exp(1j * np.pi / 4 * np.arange(8))[:, None] * radius_mm * 1.09  # an octagon outside the circle
        return self.part(self.to_px(ring + np.asarray(centres_mm), heights_mm).reshape(-1, 2))

    def at(self, height_mm: float | Array) -> Array:
        """Where each ray is at this height."""
        x, y, lens_mm = self.camera.position_mm.tolist()
        return self.ground_mm + (complex(x, y) - self.ground_mm) * (height_mm / lens_mm)

    def paint(self, alpha: Array, colours: Array, heights_mm: float | Array | None = None) -> None:
        self.picture[:] = cv2.blendLinear(colours, self.picture, alpha, 1 - alpha)
        if heights_mm is not None:
            np.copyto(self.heights_mm, heights_mm, where=alpha > 0.5)

    def darken(self, gain: Array) -> None:
        self.picture[:] = shaded(self.picture, gain)


def inside(distance_mm: Array) -> Array:
    """How much of each pixel lies where a signed distance is negative."""
    slope = cv2.magnitude(*(cv2.Sobel(distance_mm, -1, dx, 1 - dx, ksize=1) for dx in (0, 1)))
    return np.clip(0.5 - 2 * distance_mm / (slope + 1e-4), 0, 1)


def ramp(values: Array, width: float | Array) -> Array:
    """Rises smoothly from 0 to 1 as `values` pass through zero."""
    return np.clip(0.5 + values / width, 0, 1)


def shaded(colours: Array, gain: Array) -> Array:
    return cv2.multiply(colours, cv2.merge([gain] * 3), dtype=cv2.CV_8U)
