"""How good a fit is, and what a player can do about a poor view."""

import numpy as np

from calibration.camera import Array, Camera
from calibration.fit import Fit
from calibration.picture import Picture
from calibration.plane import px_per_mm
from calibration.trace import Sightings
from referee.board import Board, CrokinoleBoard

LEAST_ERROR_MM = 0.15
STRAY_PX = 2.5  # a sighting further than this from its line is of something else
LOWEST_VIEW_DEG = 73.0
SMALLEST_DISC_PX = 6.0  # radius
MOST_OUTSIDE = 0.05  # of the places where a disc in play can stand
BLOWN_OUT = 235  # in every channel
MOST_GLARE = 0.15  # of the lines' length
GUESSED_ERROR_MM = 3.0
DOUBT = "The board is hard to make out. Check that the outline sits on it, and give it more light if you can."


def judged(picture: Picture, board: Board, camera: Camera, seen: Sightings, sizes_mm: Array, guessed: bool) -> Fit:
    """The fit, with its error and advice. It is `guessed` if something that decides calls was assumed, not seen."""
    misses_px = np.abs(seen.misses_px(camera, sizes_mm))
    near = (seen.weight > 0) & (misses_px < STRAY_PX)
    scatter_mm = np.quantile((misses_px / seen.px_per_mm)[near], 0.68) if near.any() else GUESSED_ERROR_MM
    error_mm = float(np.hypot(GUESSED_ERROR_MM if guessed else LEAST_ERROR_MM, scatter_mm))
    advice = [*advice_on(board, camera), *[DOUBT] * guessed]
    blown = picture.sample(seen.px[None], 1)[0].min(axis=1) > BLOWN_OUT * picture.gain
    if np.mean(blown & picture.holds(seen.px) & (seen.weight < 0.2)) > MOST_GLARE:
        advice.append("Glare hides part of the board. Move the lamp or the camera a little to one side.")
    return Fit(board, camera, error_mm, tuple(advice))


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
        surface_mm *= 1 - 2 * board.disc_radius_mm / board.edge_mm
    surface_px = camera.to_px(surface_mm)
    if ((surface_px < 0) | (surface_px > camera.size_px)).any(axis=1).mean() > MOST_OUTSIDE:
        advice.append("Part of the board is outside the picture. Move the camera back until all of it shows.")
    return tuple(advice)
