"""Cameras that look at a board."""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Camera
from referee.board import Point

FRAMED_MM = 400.0  # the radius that a person gets into the picture


def aim_camera(
    size_px: tuple[int, int],
    tilt_deg: float,
    bearing_deg: float,
    distance_mm: float,
    focal_px: float,
    roll_deg: float = 0.0,
    at_mm: Point = (0.0, 0.0),
    distortion: float = 0.0,
) -> Camera:
    """A camera `distance_mm` from the point `at_mm` that it looks at, standing toward `bearing_deg` from it."""
    turns = [(0, 0, roll_deg), (-tilt_deg, 0, 0), (0, 0, 90 - bearing_deg)]
    matrix = np.linalg.multi_dot([cv2.Rodrigues(np.radians(turn))[0] for turn in turns])
    translation = (0, 0, distance_mm) - matrix @ (*at_mm, 0)
    rotation = cv2.Rodrigues(matrix)[0].ravel()
    return Camera(size_px, focal_px, tuple(rotation.tolist()), tuple(translation.tolist()), distortion)


def random_camera(
    rng: Generator, size_px: tuple[int, int], tilt_deg: float, distance_mm: float | None = None
) -> Camera:
    """A camera that has the board about filling the picture."""
    distance_mm = distance_mm or rng.uniform(750, 1500) + rng.uniform(0, 14) * max(tilt_deg - 30, 0)
    tilt = np.radians(tilt_deg)
    nearest_mm = distance_mm - FRAMED_MM * np.sin(tilt)
    half_views = FRAMED_MM / (distance_mm + nearest_mm) * 2, (FRAMED_MM * np.cos(tilt) + 20) / nearest_mm
    focal_px = float(np.min(np.array(size_px) / 2 / half_views)) * rng.uniform(0.88, 1.04)
    bearing_deg = rng.uniform(0, 360) if rng.random() < 0.5 else 90 * rng.integers(4) + rng.normal(0, 4)
    x, y = rng.normal(0, 10, 2)
    distortion = rng.uniform(-0.06, 0.01) * (rng.random() < 0.5)
    return aim_camera(size_px, tilt_deg, bearing_deg, distance_mm, focal_px, rng.normal(0, 2), (x, y), distortion)
