"""A pinhole camera with radial distortion, posed over the board."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array


@dataclass(frozen=True)
class Camera:
    """Converts between the picture and the board. Points are arrays whose last axis is (x, y).

    The board's z axis points down into the table, so a height above the surface is a negative z.
    """

    size_px: tuple[int, int]
    focal_px: float
    rotation: tuple[float, float, float]  # board to camera, as a Rodrigues vector
    translation_mm: tuple[float, float, float]  # the board's centre, in the camera's axes
    distortion: float = 0.0  # the division model's coefficient, in half-diagonals; barrel distortion is negative
    axis_offset_px: tuple[float, float] = (0.0, 0.0)  # of the optical axis from the middle, as in a cropped picture
    stretch: tuple[float, float] = (0.0, 0.0)  # upright and diagonal: a picture resized unevenly, or wood that shrank

    def numbers(self) -> tuple[float, ...]:
        """The camera as the match log stores it."""
        parts = (*self.size_px, self.focal_px, *self.rotation, *self.translation_mm, self.distortion)
        return tuple(float(number) for number in (*parts, *self.axis_offset_px, *self.stretch))

    @classmethod
    def from_numbers(cls, numbers: tuple[float, ...]) -> Self:
        width, height, focal, rx, ry, rz, tx, ty, tz, distortion, dx, dy, upright, diagonal = numbers
        return cls(
            (int(width), int(height)), focal, (rx, ry, rz), (tx, ty, tz), distortion, (dx, dy), (upright, diagonal)
        )

    @cached_property
    def matrix(self) -> Array:
        """The rotation from the board's axes to the camera's."""
        return cv2.Rodrigues(np.array(self.rotation, float))[0]

    @cached_property
    def position_mm(self) -> Array:
        """Where the lens is: x, y and its height above the surface."""
        return -self.matrix.T @ np.array(self.translation_mm) * (1, 1, -1)

    @property
    def tilt_deg(self) -> float:
        """How far from overhead the board's centre is seen."""
        x, y, height = self.position_mm
        return float(np.degrees(np.arctan2(np.hypot(x, y), height)))

    def to_px(self, points_mm: ArrayLike, height_mm: ArrayLike = 0.0) -> Array:
        points, up = np.asarray(points_mm, float), np.asarray(height_mm, float)
        x, y = points[..., 0], points[..., 1]  # NumPy is slow along a short axis
        rows = zip(self.matrix.tolist(), self.translation_mm, strict=True)
        right, down, ahead = (a * x + b * y + (shift - c * up) for (a, b, c), shift in rows)
        zoom = self.focal_px / np.maximum(ahead, 1e-6)
        zoom = zoom / (0.5 + np.sqrt(np.maximum(0.25 - self._bend * zoom**2 * (right**2 + down**2), 0)))
        rows = zip(self._stretching[0].tolist(), self._axis_px.tolist(), strict=True)
        return np.stack([(a * right + b * down) * zoom + axis for (a, b), axis in rows], axis=-1)

    def to_mm(self, points_px: ArrayLike, height_mm: float = 0.0) -> Array:
        """Where the rays through these pixels meet the plane `height_mm` above the surface."""
        bent = (np.asarray(points_px, float) - self._axis_px) @ self._stretching[1]
        rays = (
            bent / (1 + self._bend * (bent[..., :1] ** 2 + bent[..., 1:] ** 2)) / self.focal_px @ self.matrix[:2]
            + self.matrix[2]
        )
        reach = (self.position_mm[2] - height_mm) / np.maximum(rays[..., 2:], 1e-6)
        return self.position_mm[:2] + reach * rays[..., :2]

    def mm_per_px(self, at_mm: ArrayLike) -> tuple[float, float]:
        """How much board one pixel spans at a point: in the sharpest direction, and in the most foreshortened."""
        here, along_x, along_y = self.to_px(np.asarray(at_mm, float) + np.array([(0, 0), (1, 0), (0, 1)]))
        most, least = np.linalg.svd([along_x - here, along_y - here], compute_uv=False)
        return float(1 / most), float(1 / max(least, 1e-6))

    def lean(self, at_mm: ArrayLike) -> Array:
        """How far over the board, and which way, a point seems to shift for each millimetre that it is raised."""
        return (np.asarray(at_mm, float) - self.position_mm[:2]) / self.position_mm[2]

    @cached_property
    def _axis_px(self) -> Array:
        return (np.array(self.size_px) - 1) / 2 + self.axis_offset_px

    @cached_property
    def _stretching(self) -> tuple[Array, Array]:
        """The matrix that stretches the picture, and its inverse."""
        upright, diagonal = self.stretch
        change = np.array([[-upright, diagonal], [diagonal, upright]])
        return np.eye(2) + change, (np.eye(2) - change) / (1 - upright**2 - diagonal**2)

    @property
    def _bend(self) -> float:
        """The distortion, in pixels."""
        return 4 * self.distortion / (self.size_px[0] ** 2 + self.size_px[1] ** 2)
