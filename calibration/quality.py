"""How good a fit is, and what a player can do about a poor view."""

from collections.abc import Sequence

import numpy as np

from calibration.camera import Array, Camera
from calibration.fit import Fit
from calibration.trace import Profiles, Sightings
from referee.board import Board

LEAST_ERROR_MM = 0.15
STRAY_PX = 2.5  # a sighting further than this from its line is of something else
BLUR_PX = 2.0  # how wide the thinnest line looks


def judged(board: Board, camera: Camera, seen: Sightings, sizes_mm: Array) -> Fit:
    misses_px = seen.misses_px(camera, sizes_mm)
    near = (seen.weight > 0) & (np.abs(misses_px) < STRAY_PX)
    misses_mm = (seen.misses_px(camera, sizes_mm) / seen.px_per_mm)[near]
    error_mm = float(np.hypot(LEAST_ERROR_MM, np.quantile(np.abs(misses_mm), 0.68))) if near.any() else 3.0
    return Fit(board, camera, error_mm)


def line_width_mm(lines: Sequence[Profiles], ink: Array, usual_mm: float) -> float:
    return usual_mm
