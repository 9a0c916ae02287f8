"""Where a carrom board's surface meets its frame."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from calibration.camera import Array, Camera
from calibration.carrom.quads import CORNERS, square_at
from calibration.lens import camera_for
from calibration.picture import Picture
from calibration.plane import Plane, View, across
from calibration.trace import SIDES, Curve, Profiles, Sightings, likeliest_step
from referee.board import CARROM_HALF_MM

CLEAR_SHARE = 0.78  # of a side, between its pockets
STATIONS = 24
PLAIN_FRAME = 25.0  # grey levels from the surface
UNSEEN_SIDE = 0.8
ROUGHNESS = (9.0, 20.0)  # grey levels: of a surface with a strong grain, and of one that no board has
HEIGHT_MM = 19.0
TOP_SHOWS_DEG = 25.0  # from further over, the top of the frame is within the slack of its foot


def hidden_mm(camera: Camera) -> Array:
    """How much of the surface each side of the frame hides, from a camera that is beyond it."""
    beyond_mm = np.maximum(SIDES @ camera.position_mm[:2] - CARROM_HALF_MM, 0)
    return np.minimum(HEIGHT_MM * beyond_mm / abs(camera.position_mm[2]), 4 * HEIGHT_MM)


def surfaces_within(plane: Plane, size_px: tuple[int, int]) -> Iterator[Plane]:
    """Where the surface lies if this is the square of it that shows, and if this is the top of the frame."""
    camera = camera_for(plane, size_px)
    right, bottom, left, top = CARROM_HALF_MM + hidden_mm(camera)
    yield square_at(plane.to_px([(-left, -top), (right, -top), (right, bottom), (-left, bottom)])).scaled(
        CARROM_HALF_MM
    )
    if camera.tilt_deg > TOP_SHOWS_DEG:
        corners_mm = CORNERS * CARROM_HALF_MM
        sunk_px = camera.to_px(corners_mm, -HEIGHT_MM) - camera.to_px(corners_mm)
        yield square_at(plane.to_px(corners_mm) + sunk_px).scaled(CARROM_HALF_MM)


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
        whole = Curve.square(far_mm, CLEAR_SHARE * far_mm, STATIONS)
        own = slice(index * STATIONS, (index + 1) * STATIONS)
        side = replace(whole, points_mm=whole.points_mm[own], normals=whole.normals[own])
        parts.append(Profiles(picture, view, side, reach_mm).edge(first_curve + index))
    return Sightings.joined(parts)


def frame_proof(picture: Picture, view: View) -> float:
    """From 0 to 1: how far a plain surface fills the square, and ends on each side that is in the picture."""
    steps = np.linspace(-1.1, 1.1, 45)
    grid = np.dstack(np.meshgrid(steps, steps))
    colours, in_view = picture.on_board(view, grid * CARROM_HALF_MM, 8.0)
    inside = np.abs(grid).max(axis=-1) < 0.92
    rough = np.median(np.linalg.norm(colours - cv2.medianBlur(colours, 5), axis=-1)[inside])
    # A frame fills at least two of the four outermost cells, where a line fills one; the fifth is still surface.
    sides = []
    for turns in range(4):
        strip, shown = np.rot90(colours, turns)[:5, 6:-6], np.rot90(in_view, turns)[1, 6:-6]
        change = np.sort(np.linalg.norm(strip[:4] - strip[4], axis=-1), axis=0)[-2]
        sides.append(np.mean(np.where(shown, np.minimum(change / PLAIN_FRAME, 1), UNSEEN_SIDE)))
    return float(
        np.interp(rough, ROUGHNESS, (1, 0)) * (np.mean(sides) + min(sides)) / 2 * in_view[inside].mean() ** 0.5
    )
