"""Where a carrom board's surface meets its frame."""

import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.hidden import FRAME_HEIGHT_MM
from calibration.picture import Picture
from calibration.plane import View, across
from calibration.trace import SIDES, Curve, Profiles, Sightings, likeliest_step
from referee.model.board import CARROM_HALF_MM

CLEAR_SHARE = 0.78  # of a side, between its pockets
STATIONS = 24


def hidden_mm(camera: Camera) -> Array:
    """How much of the surface each side of the frame hides, from a camera that is beyond it."""
    beyond_mm = np.maximum(_beyond_mm(camera), 0)
    return np.minimum(FRAME_HEIGHT_MM * beyond_mm / abs(camera.position_mm[2]), 4 * FRAME_HEIGHT_MM)


def shows_its_wall(camera: Camera) -> Array:
    """Whether each side's inner wall looks at least as broad as it is high."""
    return -_beyond_mm(camera) > abs(camera.position_mm[2])


def _beyond_mm(camera: Camera) -> Array:
    """How far outside each side the camera stands; negative if it is on the board's side of it."""
    return SIDES @ camera.position_mm[:2] - CARROM_HALF_MM


def frame_distances(picture: Picture, view: View, expected_mm: Array, spread_mm: Array) -> Array:
    """For each side, the likeliest distance at which the colour changes along most of it, or NaN."""
    distances = []
    for side, far_mm, spread in zip(SIDES, expected_mm, spread_mm, strict=True):
        starts_mm = np.linspace(-1, 1, 40)[:, None] * CLEAR_SHARE * far_mm * across(side)
        distances.append(likeliest_step(picture, view, starts_mm, side, far_mm, spread))
    return np.array(distances)


def sight_frame(picture: Picture, view: View, sides_mm: Array, first_curve: int, reach_mm: float) -> Sightings:
    """The four sides, each as a curve of its own."""
    parts = []
    for index, far_mm in enumerate(sides_mm):
        side = Curve.square(far_mm, CLEAR_SHARE * far_mm, STATIONS).side(index)
        parts.append(Profiles(picture, view, side, reach_mm).edge(first_curve + index))
    return Sightings.joined(parts)
