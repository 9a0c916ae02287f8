"""Why the reading of a photo may be wrong, in sentences that say where to look and what to do."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.hidden import behind
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Game, Point
from vision.detection.finder import TURN
from vision.detection.found import LIKELY, Place, Sighting
from vision.detection.kinds import SET_COINS
from vision.detection.pieces import Piece
from vision.detection.unseen import Cause, Unseen, would_count

WORTH_A_LOOK = 0.25  # the chance of a fault from which a piece is ringed
WORTH_A_RING = 0.1  # once one colour is in doubt: the same light misleads about the others
# The chance of a hidden piece from which a part of the board is ringed. In crokinole every disc changes the score.
WORTH_ANOTHER_PHOTO = {Game.CROKINOLE: 0.06, Game.CARROM: 0.3}
MIDDLE_MM = 90.0
TWENTY_TOP_MM = 4.0  # above the surface, of a disc that lies in the hole
MOST_DISCS = 12  # of one colour
UNSEEN = {
    Cause.COVER: "Something covers the board {}, and may hide a disc. Move it away and take the picture again.",
    Cause.GLARE: "Glare hides the board {}. Move the lamp or the camera.",
    Cause.PICTURE_EDGE: "The board runs out of the picture {}, so a disc there would be missed.",
    Cause.RAIL: "The rail hides the board {}, so a disc there would be missed. Raise the camera.",
}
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


def hidden_pieces(fit: Fit, parts: Iterable[Unseen]) -> Iterator[Doubt]:
    for part in parts:
        if part.chance > WORTH_ANOTHER_PHOTO[fit.board.game]:
            yield _about(fit, UNSEEN[part.cause], part.patches_mm)


def hidden_twenty(fit: Fit, discs: Sequence[Sighting]) -> Iterator[Doubt]:
    """Faces are level with each other, so only a 20 can hide behind one."""
    board, camera = fit.board, fit.camera
    if isinstance(board, CrokinoleBoard) and all(np.hypot(*each.at_mm) > board.hole_radius_mm for each in discs):
        feet_mm, twenty_mm = [each.at_mm for each in discs], board.disc_radius_mm / 2 * TURN
        if behind(camera, feet_mm, board.disc_radius_mm, board.disc_height_mm, twenty_mm, TWENTY_TOP_MM).mean() > 0.5:
            yield _about(fit, "A disc hides the hole. Check that there is no 20 behind it.", [_face(fit, (0, 0))])


def unclear(fit: Fit, found: Sequence[Sighting]) -> Iterator[Doubt]:
    doubtful = [it for it in found if min(it.score, 1 - it.score) > WORTH_A_LOOK and _matters(fit, it)]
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
    risks = [(1 - it.chances[it.colour], it.sighting) for it in pieces if _matters(fit, it.sighting)]
    if any(risk > WORTH_A_LOOK for risk, _ in risks):
        torn = [each for risk, each in risks if risk > WORTH_A_RING]
        one = "The colour of a disc {} is hard to tell. Check whose it is."
        several = "The colours of the ringed discs are hard to tell. Check whose they are."
        yield _about(fit, one if len(torn) == 1 else several, [_face(fit, each.at_mm) for each in torn])
    counts = Counter(each.colour for each in pieces if each.colour is not Colour.STRIKER)
    if max(counts.values(), default=0) > (SET_COINS if isinstance(fit.board, CarromBoard) else MOST_DISCS):
        yield Doubt("More of one colour were counted than a side has. Check the colours.")


def _matters(fit: Fit, disc: Sighting) -> bool:
    """In carrom every piece on the surface counts, even one against the frame."""
    return isinstance(fit.board, CarromBoard) or bool(would_count(fit.board, disc.at_mm))


def _about(fit: Fit, sentence: str, patches_mm: Sequence[Array]) -> Doubt:
    """A doubt that rings each of these patches. The sentence's braces are filled with where the first is."""
    rings = []
    for patch_mm in patches_mm:
        patch_px = fit.camera.to_px(patch_mm, fit.board.disc_height_mm).clip(0, fit.camera.size_px)
        (x, y), radius_px = cv2.minEnclosingCircle(patch_px.astype(np.float32))
        rings.append(Ring((x, y), radius_px))
    if isinstance(fit.board, CarromBoard):
        sentence = sentence.replace("disc", "piece").replace("The rail", "The frame")
    return Doubt(sentence.format(where(fit, patches_mm[0].mean(axis=0))), tuple(rings))


def _face(fit: Fit, at_mm: ArrayLike) -> Array:
    """A patch a little wider than a disc."""
    return np.asarray(at_mm) + 1.6 * fit.board.disc_radius_mm * TURN


def where(fit: Fit, at_mm: ArrayLike) -> str:
    """A part of the board, as the picture shows it."""
    if np.linalg.norm(np.asarray(at_mm)) < MIDDLE_MM:
        return "near the middle"
    x, y = fit.camera.to_px(at_mm) - fit.camera.to_px((0, 0))
    upright = y / np.cos(np.radians(fit.camera.tilt_deg))
    return f"at the {PARTS[round(np.arctan2(upright, x) / (2 * np.pi) * len(PARTS)) % len(PARTS)]}"
