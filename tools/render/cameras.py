"""Cameras that look at a board."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Camera
from referee.model.board import Point
from tools.render.materials import pick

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


def camera_on_board(rng: Generator, tilt_deg: float, pixels: float, reach_mm: float) -> Camera:
    """A phone at arm's length or a long lens across a hall. Its picture, of about `pixels`, just holds the board."""
    distance_mm = pick(rng, rng.uniform(700, 1100), rng.uniform(900, 1700), rng.uniform(1400, 2000 + 25 * tilt_deg))
    bearing_deg = pick(rng, rng.uniform(0, 360), 90 * rng.integers(4) + rng.normal(0, 5))
    x, y = rng.normal(0, 0.06 * distance_mm, 2)
    camera = aim_camera((2, 2), tilt_deg, bearing_deg, distance_mm, 1000, rng.normal(0, 2), (x, y))
    rim = reach_mm * np.exp(1j * np.pi / 12 * np.arange(24))
    rim_px = camera.to_px(np.column_stack([rim.real, rim.imag]), [[-35], [50]]).reshape(-1, 2)
    low, high = np.maximum(rim_px.min(axis=0), -1100), np.minimum(rim_px.max(axis=0), 1100)
    zoom = float(np.sqrt(pixels / np.prod(high - low)))
    width, height = ((high - low) * zoom).astype(int).tolist()
    dx, dy = (-(low + high) / 2 * zoom).tolist()
    return replace(camera, size_px=(width, height), focal_px=1000 * zoom, axis_offset_px=(dx, dy))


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
