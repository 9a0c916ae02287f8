"""Decides whether a guessed square is part of a carrom board."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from calibration.candidate import Candidate
from calibration.carrom.base import OUTER_MM, Base, find_bases, in_a_grid, traced_base
from calibration.carrom.frame import frame_proof, surfaces_within
from calibration.carrom.measure import measure
from calibration.carrom.pockets import Pockets, find_pockets
from calibration.carrom.quads import square_at
from calibration.carrom.spots import find_spots
from calibration.picture import Picture
from calibration.plane import Plane
from calibration.trace import unit
from referee.board import CARROM_HALF_MM

POCKETS_MM = (1.18 * OUTER_MM, 1.55 * OUTER_MM)  # how far along each axis they are on real boards
SPOTS_MM = (0.58 * CARROM_HALF_MM, 0.76 * CARROM_HALF_MM)  # and the middles of the bases
LEAST_FRAME = 0.3
FRAME_ALONE = 0.59  # just short of sure, so that the search for print goes on
FRAME_SLACK_MM = 24.0  # a shadow or the picture's border may have been taken for a side
# What each proof comes to by chance on wood grain, and on a plain board.
LINES, ARROWS, SPOTS, POCKETS = (0.4, 0.85), (0.1, 0.7), (0.12, 0.5), (0.4, 0.78)


def by_print(picture: Picture, guess: Plane) -> Iterator[Candidate]:
    """Boards whose base lines are near the guessed square or inside it."""
    for base in find_bases(picture, guess):
        if _lines_proof(base) > 0.2 and not in_a_grid(picture, base):
            yield _with_base(picture, base)


def by_frame(picture: Picture, guess: Plane) -> Iterator[Candidate]:
    """Boards whose frame is the guessed square, for when the lines have worn away."""
    for plane in surfaces_within(guess.scaled(CARROM_HALF_MM), picture.size_px):
        framed = frame_proof(picture, plane)
        if framed < LEAST_FRAME:
            continue
        spots = find_spots(picture, plane, SPOTS_MM, FRAME_SLACK_MM)
        if spots.proof.min() > SPOTS[0] and spots.proof.mean() > 2 * SPOTS[0]:
            middle_mm = np.abs(plane.to_mm(spots.corners_px)).mean()
            outer = 1 + 0.45 * spots.apart_mm / middle_mm  # the lines touch circles that don't quite touch each other
            lines_mm = np.array([2 - outer, outer]) * OUTER_MM / outer
            spotted = square_at(spots.corners_px).scaled(OUTER_MM / outer)
            yield _with_base(picture, traced_base(picture, spotted, lines_mm, unit(-np.ones(3)), (4, 3)))
        span_mm = (CARROM_HALF_MM - 40, CARROM_HALF_MM + 6)
        pockets = find_pockets(picture, plane, span_mm, FRAME_SLACK_MM)
        if _pockets_proof(pockets) > 0.4:
            score = _pockets_proof(pockets) * FRAME_ALONE * framed
            yield Candidate(score, plane, partial(measure, picture, plane, None, pockets))


def _with_base(picture: Picture, base: Base) -> Candidate:
    pockets = find_pockets(picture, base.plane, POCKETS_MM, 6)
    middle_mm = base.lines_mm.mean()
    spots = _beyond_chance(find_spots(picture, base.plane, (middle_mm - 2, middle_mm + 2), 4).proof.mean(), SPOTS)
    lines, holes = _lines_proof(base), _pockets_proof(pockets)
    # A picture frame has its lines and a crokinole board its diagonals, so no one thing is enough.
    score = 0.25 * lines + 0.35 * spots + 0.45 * holes + 0.2 * _beyond_chance(base.proof[2], ARROWS) * max(lines, holes)
    return Candidate(score, base.plane, partial(measure, picture, base.plane, base, pockets))


def _lines_proof(base: Base) -> float:
    return _beyond_chance(0.4 * base.proof[0] + 0.6 * base.proof[1], LINES)


def _pockets_proof(pockets: Pockets) -> float:
    """A pocket that is out of view counts for little either way."""
    return _beyond_chance(pockets.proof @ pockets.in_view / (0.8 * pockets.in_view.sum() + 0.8), POCKETS)


def _beyond_chance(proof: float, scale: tuple[float, float]) -> float:
    return float(np.interp(proof, scale, (0, 1)))
