"""Decides whether a guessed square is part of a carrom board."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calibration.carrom.base import OUTER_MM, Base, find_bases
from calibration.carrom.frame import frame_proof
from calibration.carrom.pockets import Pockets, find_pockets
from calibration.carrom.quads import square_at
from calibration.picture import Picture
from calibration.plane import Plane
from referee.board import CARROM_HALF_MM

LEAST_BASE = 0.4  # the share of the base lines that must be seen, for the print to be trusted
POCKETS_MM = (1.18 * OUTER_MM, 1.55 * OUTER_MM)  # how far along each axis they are on real boards


@dataclass(frozen=True)
class Sighted:
    """What was found of a carrom board. Its plane's scale is only roughly right."""

    plane: Plane
    base: Base | None
    pockets: Pockets
    score: float


def by_print(picture: Picture, guess: Plane) -> Iterator[Sighted]:
    """Boards whose base lines are near the guessed square or inside it."""
    for base in find_bases(picture, guess):
        inner, outer, arrows = base.proof
        lines = (inner + 2 * outer) / 3
        if lines > LEAST_BASE:
            pockets = find_pockets(picture, base.plane, *POCKETS_MM, 6)
            # A picture frame has its lines and mitres too, so no one thing is enough.
            yield Sighted(base.plane, base, pockets, 0.4 * lines + 0.2 * arrows + 0.4 * _plainness(pockets))


def by_frame(picture: Picture, guess: Plane) -> Iterator[Sighted]:
    """The board whose frame is the guessed square, for when the print has worn away."""
    plane = guess.scaled(CARROM_HALF_MM)
    pockets = find_pockets(picture, plane, CARROM_HALF_MM - 40, CARROM_HALF_MM + 6, 18)
    if pockets.proof.min() > 0.2:
        plane = square_at(pockets.centres_px).scaled(CARROM_HALF_MM - pockets.to_frame_mm())
        yield Sighted(plane, None, pockets, 0.55 * _plainness(pockets) + 0.2 * frame_proof(picture, plane))


def _plainness(pockets: Pockets) -> float:
    """A pocket outside the picture speaks neither for nor against."""
    shown = np.minimum(2 * pockets.in_view, 1)
    return float(np.mean(shown * pockets.proof + (1 - shown) * 0.4))
