"""How good a fit is, and what a player can do about a poor view."""

from collections.abc import Sequence

import numpy as np

from calibration.camera import Array, Camera
from calibration.fit import Fit
from calibration.plane import View, px_per_mm
from calibration.trace import Profiles, Sightings
from referee.board import Board, CrokinoleBoard

PROOF_REACH_MM = 12.0  # room for a search to find something else, if the line is not there
HIT_PX = 1.5
LEAST_ERROR_MM = 0.15
STRAY_PX = 2.5  # a sighting further than this from its line is of something else
LOWEST_VIEW_DEG = 73.0
SMALLEST_DISC_PX = 6.0  # radius
MOST_OUTSIDE = 0.05  # of the places where a disc in play can stand
BLUR_PX = 2.0  # how wide the thinnest line looks


def proof(seen: Sightings, view: View, sizes_mm: Array) -> float:
    """The share of a curve's stations at which the plainest line about is just where the view has it."""
    return float(np.mean((seen.weight > 0) & (np.abs(seen.misses_px(view, sizes_mm)) < HIT_PX)))


def judged(board: Board, camera: Camera, seen: Sightings, sizes_mm: Array) -> Fit:
    misses_px = seen.misses_px(camera, sizes_mm)
    near = (seen.weight > 0) & (np.abs(misses_px) < STRAY_PX)
    misses_mm = (seen.misses_px(camera, sizes_mm) / seen.px_per_mm)[near]
    error_mm = float(np.hypot(LEAST_ERROR_MM, np.quantile(np.abs(misses_mm), 0.68))) if near.any() else 3.0
    return Fit(board, camera, error_mm, advice_on(board, camera))


def advice_on(board: Board, camera: Camera) -> tuple[str, ...]:
    """What is poor about the camera's place, and what to do about it."""
    advice = []
    if camera.tilt_deg > LOWEST_VIEW_DEG:
        advice.append("The view is very low, so discs can hide behind each other. Raise the camera.")
    if board.disc_radius_mm * px_per_mm(camera)[0] < SMALLEST_DISC_PX:
        advice.append("The board is small in the picture. Move the camera closer, or use a higher resolution.")
    steps_mm = np.linspace(-1, 1, 30) * board.edge_mm
    surface_mm = np.dstack(np.meshgrid(steps_mm, steps_mm)).reshape(-1, 2)
    if isinstance(board, CrokinoleBoard):
        surface_mm = surface_mm[np.hypot(*surface_mm.T) < board.rings_mm[2]]
    else:
        surface_mm *= 1 - board.disc_radius_mm / board.edge_mm
    surface_px = camera.to_px(surface_mm)
    if ((surface_px < 0) | (surface_px > camera.size_px)).any(axis=1).mean() > MOST_OUTSIDE:
        advice.append("Part of the board is outside the picture. Move the camera back until all of it shows.")
    return tuple(advice)


def line_width_mm(lines: Sequence[Profiles], ink: Array, usual_mm: float) -> float:
    return usual_mm
