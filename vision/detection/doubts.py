"""Why the reading of a photo may be wrong, in sentences that say where to look and what to do."""

from collections import Counter
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Array
from calibration.fit import Fit
from referee.board import CarromBoard, Colour, CrokinoleBoard
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Place, Sighting
from vision.detection.inputs import CELL_MM, beyond_edge_mm
from vision.detection.sorting import Sorted

UNCLEAR = (0.25, 0.7)  # scores between these could go either way
HIDING_MM = 30.0  # a patch that a circle this wide fits into can hide a disc
BURNT_OUT = 250  # a grey level at which the camera has lost all detail
GLARE_GAIN = 1.2  # against the rest of the surface; a board that is white all over is not glare
MIDDLE_MM = 90.0
MOST_COINS, MOST_DISCS = 9, 12  # of one colour
PARTS = ("right", "bottom right", "bottom", "bottom left", "left", "top left", "top", "top right")


def hidden(finder: DiscFinder, cover: Array) -> Iterator[str]:
    if where := _hiding_place(finder, cover):
        yield f"Something covers the board {where}, and may hide a disc. Move it away and take the picture again."


def glare(finder: DiscFinder, view: Array) -> Iterator[str]:
    burnt = cv2.inRange(view, np.full(3, BURNT_OUT), np.full(3, 255)) > 0
    if finder.surface_level * GLARE_GAIN < BURNT_OUT and (where := _hiding_place(finder, burnt, 2 * HIDING_MM)):
        yield f"Glare hides the board {where}. Move the lamp or the camera."


def unclear(fit: Fit, found: Sequence[Sighting]) -> Iterator[str]:
    doubtful = [each for each in found if UNCLEAR[0] < each.score < UNCLEAR[1] and _counts(fit, each.at_mm)]
    sentences = {}
    for each in doubtful:
        where = "in the hole" if each.place is Place.HOLE else _where(fit, each.at_mm)
        if each.score > LIKELY:
            sentences[where] = f"What was counted as a disc {where} may not be one. Check it on the board."
        else:
            sentences[where] = f"There may be a disc {where} that was not counted. Check it on the board."
    if len(sentences) > 2:
        yield "Several discs are hard to make out. Take the picture again from higher up, in even light."
    else:
        yield from sentences.values()


def odd_colours(fit: Fit, discs: Sequence[Sighting], sets: Sorted) -> Iterator[str]:
    torn = [disc for disc, doubtful in zip(discs, sets.doubtful, strict=True) if doubtful]
    if torn:
        yield f"The colour of a disc {_where(fit, torn[0].at_mm)} is hard to tell. Check whose it is."
    counts = Counter(colour for colour in sets.colours if colour is not Colour.STRIKER)
    if max(counts.values(), default=0) > (MOST_COINS if isinstance(fit.board, CarromBoard) else MOST_DISCS):
        yield "More discs of one colour were counted than a side has. Check the colours."


def _counts(fit: Fit, at_mm: ArrayLike) -> Array:
    """Whether a disc that stood here would be in play."""
    board = fit.board
    if isinstance(board, CrokinoleBoard):
        return np.linalg.norm(np.asarray(at_mm), axis=-1) < board.rings_mm[2] - board.disc_radius_mm
    return beyond_edge_mm(board, at_mm) < 0


def _hiding_place(finder: DiscFinder, mask: Array, width_mm: float = HIDING_MM) -> str | None:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(width_mm / CELL_MM),) * 2)
    places = finder.straightener.grid_mm[cv2.erode(mask.astype(np.uint8), disc) > 0]
    places = places[_counts(finder.fit, places)]
    return _where(finder.fit, np.median(places, axis=0)) if len(places) else None


def _where(fit: Fit, at_mm: ArrayLike) -> str:
    """A part of the board, as the picture shows it."""
    if np.linalg.norm(np.asarray(at_mm)) < MIDDLE_MM:
        return "near the middle"
    x, y = fit.camera.to_px(at_mm) - fit.camera.to_px((0, 0))
    upright = y / np.cos(np.radians(fit.camera.tilt_deg))
    return f"at the {PARTS[round(np.arctan2(upright, x) / (2 * np.pi) * len(PARTS)) % len(PARTS)]}"
