"""What a table's check can find, each in a sentence for players, with the places to ring."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from math import dist

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.hidden import behind_rail, outside_picture
from referee.model.board import Board, Colour, Point
from referee.model.observed import Shot
from vision.detection.unseen import would_count
from vision.motion.top_view import CELL_MM
from vision.table.glare import Spot
from vision.table.looks import Examples
from vision.table.surface import GRID_MM

RING_RADII = 1.7  # of a disc, for the ring round it
BOARD_COLOURED = np.array([-0.1, 0, 0])  # the look of a piece of the surface's own colour: its wall shades it
PALE = np.array([0.28, 0.17, 0.17])  # a look within this of that is nearly the board's colour
LEAST_LIGHTER = 0.1  # in log brightness: white coins that are no lighter than black ones by this may be misnamed
HARD_MM_S = 1200.0
LEAST_STEP_S = 0.02  # between the points of a path from which a speed is taken


class Cause(StrEnum):
    GLARE = "glare"
    MARKS = "marks"
    PALE = "pale"
    SWAPPED = "swapped"
    ALIKE = "alike"
    COVERED = "covered"
    VIEW = "view"
    MISREAD = "misread"
    HOLE = "hole"
    FRAME_RATE = "frame-rate"
    SHOTS = "shots"


@dataclass(frozen=True)
class Finding:
    cause: Cause
    sentence: str
    spots: tuple[Spot, ...] = ()
    needs_mending: bool = True  # if not, flickref copes with it


def rings(board: Board, places_mm: Iterable[Point]) -> tuple[Spot, ...]:
    return tuple(Spot((float(x), float(y)), RING_RADII * board.disc_radius_mm) for x, y in places_mm)


def spots_of(board: Board, mask: Array) -> tuple[Spot, ...]:
    """A circle round each part of a mask on the motion net's grid that could hide most of a disc."""
    width = round(1.5 * board.disc_radius_mm / CELL_MM)
    wide = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((width, width), np.uint8))
    count, parts = cv2.connectedComponents(wide)
    circles = (cv2.minEnclosingCircle(GRID_MM[parts == number].astype(np.float32)) for number in range(1, count))
    return tuple(Spot((round(x), round(y)), round(radius_mm)) for (x, y), radius_mm in circles)


def of_the_view(fit: Fit) -> Iterator[Finding]:
    """The calibration's advice. Its first sentence gets the rings round the places where a disc would be hidden."""
    board, camera = fit.board, fit.camera
    hidden = outside_picture(camera, GRID_MM) | behind_rail(board, camera, GRID_MM, board.disc_height_mm)
    blind = spots_of(board, hidden & would_count(board, GRID_MM))
    advice = fit.advice or (("The camera can't see the ringed part of the board. Move the camera.",) if blind else ())
    for number, sentence in enumerate(advice):
        yield Finding(Cause.VIEW, sentence, () if number else blind)


def of_the_marks(board: Board, marks_mm: Sequence[Point], piece: str) -> Finding:
    if len(marks_mm) == 1:
        sentence = f"A mark on the board looks like a {piece}. It is remembered, and will not be counted."
    else:
        sentence = f"{len(marks_mm)} marks look like {piece}s. They are remembered, and will not be counted."
    return Finding(Cause.MARKS, sentence, rings(board, marks_mm), needs_mending=False)


def of_the_looks(examples: Examples, missed: Sequence[Colour], piece: str) -> Iterator[Finding]:
    """Sets that are hard to see or to name. `missed` has the kind of each piece that was not seen at all."""
    is_carrom = piece == "coin"
    sides = (Colour.WHITE, Colour.BLACK) if is_carrom else (Colour.FIRST, Colour.SECOND)
    looks = [examples.usual(side) for side in sides]
    for side, other, look in zip(sides, sides[::-1], looks, strict=True):
        is_lost = missed.count(side) > missed.count(other) + 2
        if is_lost or (look is not None and np.linalg.norm((look[:3] - BOARD_COLOURED) / PALE) < 1):
            which = f"The {side} coins" if is_carrom else "One side's discs"
            advice = (
                "Use others, or light the board from the side."
                if is_lost
                else "They are seen at rest, but a fast one may be lost."
            )
            yield Finding(Cause.PALE, f"{which} are nearly the colour of the board. {advice}", needs_mending=is_lost)
    white, black = looks
    if is_carrom and white is not None and black is not None and white[0] < black[0] + LEAST_LIGHTER:
        sentence = (
            "The white coins look no lighter than the black ones. flickref will remember which is which, "
            "so check again if they were not laid as drawn."
        )
        yield Finding(Cause.SWAPPED, sentence, needs_mending=False)


def of_the_shots(shots: Sequence[Shot], played: int) -> Iterator[Finding]:
    if len(shots) < played:
        sentence = f"Only {len(shots)} of {played} shots were seen. Add light, and keep heads out of the picture."
        yield Finding(Cause.SHOTS, sentence)
    elif max(map(_top_speed_mm_s, shots), default=0) < HARD_MM_S:
        sentence = "No hard shot was seen in flight. If you played one, add light: fast shots may be misread."
        yield Finding(Cause.SHOTS, sentence, needs_mending=False)


def _top_speed_mm_s(shot: Shot) -> float:
    steps = (step for path in shot.paths if path.disc == shot.disc.id for step in pairwise(path.points))
    return max((dist(a[1:], b[1:]) / max(b[0] - a[0], LEAST_STEP_S) for a, b in steps), default=0.0)
