"""Decides whether a guessed circle is part of a crokinole board."""

from collections.abc import Iterator
from functools import partial

from calibration.candidate import Candidate
from calibration.crokinole.fittings import find_fittings
from calibration.crokinole.measure import measure
from calibration.crokinole.rings import find_rings
from calibration.picture import Picture
from calibration.plane import BOARD_MM, Plane, px_per_mm

LEAST_PROOF = 0.33
LUCK_PX = 15.0  # over the board's radius: what a fit to anything at all can prove, on lines that short
# What the rings are worth, by how many of these six are missing: the three lines, quadrant lines, pegs and hole.
BY_MISSING = (1.0, 0.9, 0.45, 0.2, 0, 0, 0)


def by_rings(reach: float, picture: Picture, guess: Plane) -> Iterator[Candidate]:
    """The board that lies within `reach` times the guessed circle."""
    rings = find_rings(picture, guess, reach)
    if rings and rings.proof.mean() > LEAST_PROOF:
        fittings = find_fittings(picture, rings)
        proof = float(rings.proof.mean()) - LUCK_PX / (BOARD_MM * px_per_mm(rings.plane)[0])
        score = proof * BY_MISSING[6 - fittings.count - rings.seen.sum()]
        yield Candidate(score, rings.plane, partial(measure, picture, rings, fittings))
