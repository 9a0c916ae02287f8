"""How good a fit is, and what a player can do about a poor view."""

import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.fit import Fit
from calibration.hidden import behind_rail, outside_picture
from calibration.plane import px_per_mm
from calibration.trace import Sightings
from referee.model.board import Board, CrokinoleBoard

LEAST_ERROR_MM = 0.15
MEAN_TO_DEVIATION = 1.4
STRAY_PX = 2.5  # a sighting further than this from its line is of something else
LOW_VIEW_DEG = 55.0
SMALLEST_DISC_PX = 6.0  # radius
MOST_UNSEEN = 0.03  # of the places where a disc in play can stand


def judged(board: Board, camera: Camera, seen: Sightings, sizes_mm: Array, guessed_mm: float) -> Fit:
    """The fit, with its error and advice. `guessed_mm` is the net's error, if a line that decides calls wasn't seen."""
    misses_px = np.abs(seen.misses_px(camera, sizes_mm))
    near = (seen.weight > 0) & (misses_px < STRAY_PX)
    scatter_mm = np.quantile((misses_px / seen.px_per_mm)[near], 0.68) if near.any() else 0
    error_mm = float(np.hypot(max(MEAN_TO_DEVIATION * guessed_mm, LEAST_ERROR_MM), scatter_mm))
    faint = "The board's lines are hard to make out, so near calls are less sure. Check that the outline sits on them."
    return Fit(board, camera, error_mm, advice_on(board, camera), faint if guessed_mm else "")


def advice_on(board: Board, camera: Camera) -> tuple[str, ...]:
    """What is poor about the camera's place, and what to do about it."""
    advice, places_mm = [], places_in_play(board)
    if behind_rail(board, camera, places_mm).mean() > MOST_UNSEEN:
        rail = "rail" if isinstance(board, CrokinoleBoard) else "frame"
        advice.append(f"The view is so low that the {rail} hides the near side of the board. Raise the camera.")
    elif camera.tilt_deg > LOW_VIEW_DEG:
        advice.append("The view is low, so discs near a line are harder to call. Raise the camera if you can.")
    if board.disc_radius_mm * px_per_mm(camera)[0] < SMALLEST_DISC_PX:
        advice.append("The board is small in the picture. Move the camera closer, or use a higher resolution.")
    if outside_picture(camera, places_mm).mean() > MOST_UNSEEN:
        advice.append("Part of the board is outside the picture. Move the camera back until all of it shows.")
    return tuple(advice)


def places_in_play(board: Board) -> Array:
    """An even spread of the places where a disc that counts can stand."""
    crokinole = isinstance(board, CrokinoleBoard)
    reach_mm = (board.rings_mm[2] if isinstance(board, CrokinoleBoard) else board.edge_mm) - board.disc_radius_mm
    steps_mm = np.linspace(-reach_mm, reach_mm, 48)
    places_mm = np.dstack(np.meshgrid(steps_mm, steps_mm)).reshape(-1, 2)
    return places_mm[np.hypot(*places_mm.T) < reach_mm] if crokinole else places_mm
