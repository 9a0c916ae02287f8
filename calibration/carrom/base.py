"""From the net's alignment of a carrom board to its base lines, if they show."""

from dataclasses import dataclass

import numpy as np

from calibration.adjust import adjust_plane
from calibration.arrays import Array
from calibration.carrom.spots import find_spots
from calibration.consensus import INKS, agreed
from calibration.locate import Alignment
from calibration.picture import Picture
from calibration.plane import Plane, View, square_at
from calibration.trace import PROOF_REACH_MM, Curve, Profiles, Sightings, ink_of

CLEAR_SHARE = 0.74  # of its distance from the centre: how far each way a base line runs clear of its circles
STATIONS = 24
BENDS_MM = (26, 16, 8)  # how far the net may be out in a base's distance, at its ends, and in its width
LEAST_SPOT = 0.12  # the proof that the red circles of every corner must have
LEAST_SEEN = 0.55  # the proof that the plainer of the two lines must have


@dataclass(frozen=True)
class Base:
    plane: Plane
    lines_mm: Array  # inner and outer
    ink: Array  # the direction in colour from the surface to its print
    proof: Array  # for the inner lines, the outer lines and the arrows, the share of their length that is seen


def find_base(picture: Picture, found: Alignment) -> tuple[Base | None, Array]:
    """The base, if it shows well enough to fit a camera to; and the proof of as much of it as does show."""
    traced = _by_lines(picture, found)
    base = traced if traced.proof[:2].max() > LEAST_SEEN else _by_spots(picture, found)
    return base, (base or traced).proof


def _by_lines(picture: Picture, found: Alignment) -> Base:
    squares = _curves(found.sizes_mm)[:2]
    along, inner = np.tile(np.linspace(-1, 1, STATIONS), 2), np.repeat((1, 0), STATIONS)
    bends_mm = np.column_stack([np.ones_like(along), along, inner]) * BENDS_MM
    sides = [
        [Profiles(picture, found.plane, square.side(index), sum(BENDS_MM[:2])) for square in squares]
        for index in range(4)
    ]
    options = [[agreed(pair, ink, bends_mm) for pair in sides] for ink in INKS]
    ink, courses = max(zip(INKS, options, strict=True), key=lambda option: sum(plain for plain, _ in option[1]))
    seen, prior = Sightings.joined([seen for _, seen in courses]), found.landmarks.misses
    plane, sizes_mm = adjust_plane(found.plane, seen, found.sizes_mm, (0, 1), 6, prior)
    for reach_mm in (7, 4):
        seen = sight_print(picture, plane, sizes_mm, ink, reach_mm)
        plane, sizes_mm = adjust_plane(plane, seen, np.array([*sizes_mm[:2], 0]), (0, 1), 2, prior)
    profiles = [Profiles(picture, plane, curve, PROOF_REACH_MM) for curve in _curves(sizes_mm)]
    ink = ink_of(profiles[:2], ink)
    proof = np.array([each.proof(ink) for each in profiles])
    return Base(plane, sizes_mm[:2], ink, proof)


def _by_spots(picture: Picture, found: Alignment) -> Base | None:
    """The red circles at the ends of the lines outlast them."""
    middle_mm = found.sizes_mm[:2].mean()
    spots = find_spots(picture, found.plane, (middle_mm - BENDS_MM[0], middle_mm + BENDS_MM[0]), BENDS_MM[1])
    if spots.proof.min() < LEAST_SPOT or spots.proof.mean() < 3 * LEAST_SPOT:
        return None
    middle_mm = np.abs(found.plane.to_mm(spots.corners_px)).mean()
    half_gap_mm = 0.45 * spots.apart_mm  # the lines touch circles that don't quite touch each other
    lines_mm = middle_mm + np.array([-half_gap_mm, half_gap_mm])
    return Base(square_at(spots.corners_px).scaled(middle_mm), lines_mm, INKS[0], np.full(3, spots.proof.mean()))


def sight_print(picture: Picture, view: View, lines_mm: Array, ink: Array, reach_mm: float) -> Sightings:
    """The base lines as curves 0 and 1, and the arrows on the diagonals as curve 2."""
    curves = enumerate(_curves(lines_mm))
    return Sightings.joined([Profiles(picture, view, curve, reach_mm).line(index, ink) for index, curve in curves])


def _curves(lines_mm: Array) -> list[Curve]:
    squares = [Curve.square(far_mm, CLEAR_SHARE * lines_mm[1], STATIONS) for far_mm in lines_mm[:2]]
    return [*squares, Curve.diagonals(0.8 * lines_mm[1], 1.5 * lines_mm[1], STATIONS // 2)]
