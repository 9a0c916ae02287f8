"""Why the reading of a photo may be wrong, in sentences that say where to look and what to do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.hidden import behind, behind_rail, outside_picture
from calibration.quality import MOST_UNSEEN, places_in_play
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Point
from vision.detection.finder import TURN, DiscFinder
from vision.detection.found import LIKELY, Place, Sighting
from vision.detection.inputs import CELL_MM, beyond_edge_mm
from vision.detection.pieces import Piece

UNCLEAR = (0.25, 0.7)  # scores between these could go either way
SURE_COLOUR = 0.8
HIDING_MM = 30.0  # a patch that a circle this wide fits into can hide a disc
BURNT_OUT = 250  # a grey level at which the camera has lost all detail
GLARE_GAIN = 1.2  # against the rest of the surface; a board that is white all over is not glare
MIDDLE_MM = 90.0
TWENTY_TOP_MM = 4.0  # above the surface, of a disc that lies in the hole
MOST_COINS, MOST_DISCS = 9, 12  # of one colour
PARTS = ("right", "bottom right", "bottom", "bottom left", "left", "top left", "top", "top right")


@dataclass(frozen=True)
class Ring:
    """A place in the picture."""

    px: Point
    radius_px: float


@dataclass(frozen=True)
class Doubt:
    sentence: str
    places: tuple[Ring, ...] = ()


def covered(finder: DiscFinder, cover: Array) -> Iterator[Doubt]:
    if patches := _patches(finder, cover, HIDING_MM):
        sentence = "Something covers the board {}, and may hide a disc. Move it away and take the picture again."
        yield _about(finder.fit, sentence, patches)


def glare(finder: DiscFinder, view: Array) -> Iterator[Doubt]:
    burnt = cv2.inRange(view, np.full(3, BURNT_OUT), np.full(3, 255)) > 0
    if finder.surface_level * GLARE_GAIN < BURNT_OUT and (patches := _patches(finder, burnt, 2 * HIDING_MM)):
        yield _about(finder.fit, "Glare hides the board {}. Move the lamp or the camera.", patches)


def out_of_sight(fit: Fit, discs: Sequence[Sighting]) -> Iterator[Doubt]:
    """Where the face of a disc could lie unseen. Faces are level with each other, so only a 20 can hide behind one."""
    board, camera, places_mm = fit.board, fit.camera, places_in_play(fit.board)
    outside = outside_picture(camera, places_mm, board.disc_height_mm)
    railed = behind_rail(board, camera, places_mm, board.disc_height_mm) & ~outside
    rail = "rail" if isinstance(board, CrokinoleBoard) else "frame"
    for unseen, sentence in (
        (outside, "The board runs out of the picture {}, so a disc there would be missed."),
        (railed, f"The {rail} hides the board {{}}, so a disc there would be missed. Raise the camera."),
    ):
        if unseen.mean() > MOST_UNSEEN:
            yield _about(fit, sentence, [_face(fit, _outermost(places_mm[unseen]))])
    if isinstance(board, CrokinoleBoard) and all(np.hypot(*each.at_mm) > board.hole_radius_mm for each in discs):
        feet_mm, twenty_mm = [each.at_mm for each in discs], board.disc_radius_mm / 2 * TURN
        if behind(camera, feet_mm, board.disc_radius_mm, board.disc_height_mm, twenty_mm, TWENTY_TOP_MM).mean() > 0.5:
            yield _about(fit, "A disc hides the hole. Check that there is no 20 behind it.", [_face(fit, (0, 0))])


def unclear(fit: Fit, found: Sequence[Sighting]) -> Iterator[Doubt]:
    doubtful = [each for each in found if UNCLEAR[0] < each.score < UNCLEAR[1] and _counts(fit, each.at_mm)]
    if len(doubtful) > 2:
        sentence = "Several discs are hard to make out. Take the picture again from higher up, in even light."
        yield _about(fit, sentence, [_face(fit, each.at_mm) for each in doubtful])
        return
    for each in doubtful:
        where = "in the hole" if each.place is Place.HOLE else "{}"
        counted = f"What was counted as a disc {where} may not be one."
        sentence = counted if each.score > LIKELY else f"There may be a disc {where} that was not counted."
        yield _about(fit, f"{sentence} Check it on the board.", [_face(fit, each.at_mm)])


def odd_colours(fit: Fit, pieces: Sequence[Piece]) -> Iterator[Doubt]:
    torn = [it.sighting for it in pieces if it.chances[it.colour] < SURE_COLOUR and _counts(fit, it.sighting.at_mm)]
    if torn:
        sentence = "The colour of a disc {} is hard to tell. Check whose it is."
        yield _about(fit, sentence, [_face(fit, each.at_mm) for each in torn])
    counts = Counter(each.colour for each in pieces if each.colour is not Colour.STRIKER)
    if max(counts.values(), default=0) > (MOST_COINS if isinstance(fit.board, CarromBoard) else MOST_DISCS):
        yield Doubt("More discs of one colour were counted than a side has. Check the colours.")


def _about(fit: Fit, sentence: str, patches_mm: Sequence[Array]) -> Doubt:
    """A doubt that rings each of these patches. The sentence's braces are filled with where the first is."""
    rings = []
    for patch_mm in patches_mm:
        patch_px = fit.camera.to_px(patch_mm, fit.board.disc_height_mm).clip(0, fit.camera.size_px)
        (x, y), radius_px = cv2.minEnclosingCircle(patch_px.astype(np.float32))
        rings.append(Ring((x, y), radius_px))
    return Doubt(sentence.format(_where(fit, patches_mm[0].mean(axis=0))), tuple(rings))


def _face(fit: Fit, at_mm: ArrayLike) -> Array:
    """A patch a little wider than a disc."""
    return np.asarray(at_mm) + 1.6 * fit.board.disc_radius_mm * TURN


def _outermost(places_mm: Array) -> Array:
    """The place that lies furthest the way that most of them do."""
    middle = places_mm[(places_mm @ places_mm.mean(axis=0)).argmax()]
    return places_mm[np.linalg.norm(places_mm - middle, axis=1) < 3 * MIDDLE_MM].mean(axis=0)


def _counts(fit: Fit, at_mm: ArrayLike) -> Array:
    """Whether a disc that stood here would be in play."""
    board = fit.board
    if isinstance(board, CrokinoleBoard):
        return np.linalg.norm(np.asarray(at_mm), axis=-1) < board.rings_mm[2] - board.disc_radius_mm
    return beyond_edge_mm(board, at_mm) < -board.disc_radius_mm


def _patches(finder: DiscFinder, mask: Array, width_mm: float) -> list[Array]:
    """The parts of the mask that a circle this wide fits into, where a disc would count. The largest comes first."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(width_mm / CELL_MM),) * 2)
    grid_mm, hiding = finder.straightener.grid_mm, cv2.erode(mask.astype(np.uint8), disc)
    hiding[hiding > 0] = _counts(finder.fit, grid_mm[hiding > 0])
    outlines, _ = cv2.findContours(cv2.dilate(hiding, disc), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [finder.straightener.to_mm(each[:, 0]) for each in sorted(outlines, key=cv2.contourArea, reverse=True)]


def _where(fit: Fit, at_mm: ArrayLike) -> str:
    """A part of the board, as the picture shows it."""
    if np.linalg.norm(np.asarray(at_mm)) < MIDDLE_MM:
        return "near the middle"
    x, y = fit.camera.to_px(at_mm) - fit.camera.to_px((0, 0))
    upright = y / np.cos(np.radians(fit.camera.tilt_deg))
    return f"at the {PARTS[round(np.arctan2(upright, x) / (2 * np.pi) * len(PARTS)) % len(PARTS)]}"
