"""Where a carrom board's surface meets its frame."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.camera import Array
from calibration.picture import Picture
from calibration.plane import View, across
from calibration.trace import SIDES, Curve, Profiles, Sightings, first_step
from referee.board import CARROM_HALF_MM

CLEAR_SHARE = 0.78  # of a side, between its pockets
STATIONS = 24
STEP_MM = 0.5


def frame_distances(picture: Picture, view: View, from_mm: float, to_mm: float) -> Array:
    """For each side, the first distance between these at which the colour changes along most of it, or NaN."""
    far_mm = np.arange(from_mm, to_mm, STEP_MM)
    along_mm = np.linspace(-1, 1, 40) * CLEAR_SHARE * from_mm
    grids = (far_mm[:, None] * side + along_mm[:, None, None] * across(side) for side in SIDES)
    return np.array([from_mm + first_step(*picture.on_board(view, grid, 1.0), STEP_MM) for grid in grids])


def sight_frame(picture: Picture, view: View, sides_mm: Array, first_curve: int, reach_mm: float) -> Sightings:
    """The four sides, each as a curve of its own."""
    parts = []
    for index, far_mm in enumerate(sides_mm):
        whole = Curve.square(far_mm, CLEAR_SHARE * far_mm, STATIONS)
        own = slice(index * STATIONS, (index + 1) * STATIONS)
        side = replace(whole, points_mm=whole.points_mm[own], normals=whole.normals[own])
        parts.append(Profiles(picture, view, side, reach_mm).edge(first_curve + index))
    return Sightings.joined(parts)


def frame_proof(picture: Picture, view: View) -> float:
    """From 0 to 1: how far a plain surface ends at a frame on each side that is in the picture."""
    steps_mm = np.linspace(-0.85, 0.85, 64) * CARROM_HALF_MM
    colours, in_view = picture.on_board(view, np.dstack(np.meshgrid(steps_mm, steps_mm)), steps_mm[1] - steps_mm[0])
    rough = np.median(np.linalg.norm(colours - cv2.blur(colours, (7, 7)), axis=-1))
    sides = np.isfinite(frame_distances(picture, view, CARROM_HALF_MM - 25, CARROM_HALF_MM + 15))
    return float(np.clip(2 - rough / 8, -2, 1) * (0.5 + sides.mean() / 2) * in_view.mean())
