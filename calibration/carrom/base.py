"""From a guess at any square of a carrom board to its base lines."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.adjust import adjust_plane
from calibration.camera import Array
from calibration.picture import Picture
from calibration.plane import Plane, View, across
from calibration.trace import PROOF_REACH_MM, SIDES, Curve, Profiles, Sightings, ink_of
from calibration.unroll import CELLS, SPOKES, Unrolled, unrolled
from referee.board import CarromBoard

OUTER_MM = CarromBoard().base_lines_mm[1]  # sets the scale until the frame is found
CLEAR_SHARE = 0.74  # of its distance from the centre: how far each way a base line runs clear of its circles
SECTORS = 16  # a side
SLANTS = np.arange(-10, 11)  # cells from a side's middle to its end, by which the guess may be askew
GAPS = np.linspace(0.085, 0.17, 12)  # between the two lines, as shares of the outer one's distance
REACH = 1.3  # of the guessed square, which is the inner base line at the least
LEAST_STRENGTH = 0.75  # of a pair of lines, where two plain ones are 1.7
MISSING_SHARE = 0.5  # of the other sides' strength
LENGTHENINGS = sorted(np.arange(-0.2, 0.21, 0.01), key=abs)
PLAIN_PROOF = 0.78
STATIONS = 24


@dataclass(frozen=True)
class Base:
    plane: Plane
    lines_mm: Array  # inner and outer
    ink: Array  # the direction in colour from the surface to its print
    proof: Array  # for the inner lines, the outer lines and the arrows, the share of their length that is seen


def find_bases(picture: Picture, guess: Plane) -> Iterator[Base]:
    """Pairs of lines on four sides, near the guessed square or inside it. A frame's mouldings can be such."""
    cell = REACH / CELLS
    options = [
        (strength, lines, cells)
        for lines in unrolled(picture, guess, _rays(SECTORS * SPOKES), cell)
        for strength, cells in _pairs(lines)
    ]
    for _, lines, pair in sorted(options, key=lambda option: -option[0])[:2]:
        cells, weights = (np.array(part) for part in zip(*map(lines.near, pair), strict=True))
        # A side may be outside the picture or under a caption, and then the arrows must say how long the board is.
        sides = weights.reshape(2, 4, SECTORS).mean(axis=(0, 2))
        missing = sides < MISSING_SHARE * np.median(sides)
        weights *= ~np.repeat(missing, SECTORS)
        to_mm = OUTER_MM / cells[1].mean()
        seen = Sightings(
            guess.to_px(cells[..., None] * _rays(SECTORS) * cell).reshape(-1, 2),
            np.repeat((0, 1), 4 * SECTORS),
            np.tile(np.repeat(SIDES, SECTORS, axis=0), (2, 1)),
            np.full(cells.size, 1 / to_mm),
            weights.ravel(),
        )
        plane, lines_mm = adjust_plane(guess.scaled(to_mm / cell), seen, cells.mean(axis=1) * to_mm, (0,), 20)
        if missing.any():
            longer = [_lengthened(plane, SIDES[missing.argmax()], more) for more in LENGTHENINGS]
            plane = max(
                longer, key=lambda each: Profiles(picture, each, _arrows(lines_mm), PROOF_REACH_MM).proof(lines.ink)
            )
        yield _mended(picture, traced_base(picture, plane, lines_mm, lines.ink, (7, 4)))


def traced_base(picture: Picture, plane: Plane, lines_mm: Array, ink: Array, reaches_mm: tuple[float, ...]) -> Base:
    sizes_mm = np.append(lines_mm, 0)
    for reach_mm in reaches_mm:
        plane, sizes_mm = adjust_plane(plane, sight_print(picture, plane, sizes_mm, ink, reach_mm), sizes_mm, (0,), 2)
    profiles = _profiles(picture, plane, sizes_mm, PROOF_REACH_MM)
    ink = ink_of(profiles[:2])
    proofs = [each.proof(ink) for each in profiles]
    return Base(plane, sizes_mm[:2], ink, np.array(proofs))


def in_a_grid(picture: Picture, base: Base) -> bool:
    """Whether more lines follow at the same spacing on both sides, as on tiles or a checked cloth."""
    further_mm = base.lines_mm + np.ptp(base.lines_mm) * np.array([-1, 1])
    profiles = _profiles(picture, base.plane, further_mm, PROOF_REACH_MM)[:2]
    return all(each.proof(base.ink) > 0.7 * base.proof[:2].mean() for each in profiles)


def sight_print(picture: Picture, view: View, lines_mm: Array, ink: Array, reach_mm: float) -> Sightings:
    """The base lines as curves 0 and 1, and the arrows on the diagonals as curve 2."""
    profiles = _profiles(picture, view, lines_mm, reach_mm)
    return Sightings.joined([each.line(index, ink) for index, each in enumerate(profiles)])


def _mended(picture: Picture, base: Base) -> Base:
    """On one side, the outer line may have been taken for the inner, or the other way round."""
    if base.proof[:2].max() < PLAIN_PROOF or base.proof.min() > PLAIN_PROOF:
        return base

    def proof(plane: Plane) -> float:
        return sum(each.proof(base.ink) for each in _profiles(picture, plane, base.lines_mm, PROOF_REACH_MM))

    gap = np.ptp(base.lines_mm) / (2 * OUTER_MM)
    plane = max((_lengthened(base.plane, side, more) for side in SIDES for more in (-gap, gap)), key=proof)
    other = traced_base(picture, plane, base.lines_mm, base.ink, (7, 4))
    return other if other.proof.sum() > base.proof.sum() + 0.2 else base


def _lengthened(plane: Plane, side: Array, more: float) -> Plane:
    """The plane with one side moved outwards by this share of the board's length, and the opposite one held."""
    matrix = np.eye(3)
    matrix[:2] += more * np.outer(side, (*side, OUTER_MM))
    return Plane(plane.matrix @ matrix)


def _arrows(lines_mm: Array) -> Curve:
    return Curve.diagonals(0.8 * lines_mm[1], 1.5 * lines_mm[1], STATIONS // 2)


def _profiles(picture: Picture, view: View, lines_mm: Array, reach_mm: float) -> list[Profiles]:
    curves = [Curve.square(far_mm, CLEAR_SHARE * lines_mm[1], STATIONS) for far_mm in lines_mm[:2]]
    return [Profiles(picture, view, curve, reach_mm) for curve in (*curves, _arrows(lines_mm))]


def _along(count: int) -> Array:
    return (np.arange(count) + 0.5) * 2 / count - 1


def _rays(count: int) -> Array:
    return (SIDES[:, None] + CLEAR_SHARE * _along(count)[:, None] * across(SIDES)[:, None]).reshape(-1, 2)


def _pairs(lines: Unrolled) -> Iterator[tuple[float, Array]]:
    """The two best distances at which every side has a pair of lines: their strength, and their cells by sector."""
    shifts = np.rint(SLANTS[:, None] * _along(SECTORS)).astype(int)
    tally = lines.shifted(np.tile(shifts, 4)).reshape(-1, 4, SECTORS, CELLS).sum(axis=2, dtype=np.float32)
    tally = tally.transpose(1, 0, 2) / (255 * SECTORS)
    inner = np.rint(np.arange(CELLS)[:, None] * (1 - GAPS)).astype(int)
    pairs = tally + 0.7 * tally[..., inner].max(axis=-1)  # the outer line is the bolder, and the last to wear away
    pairs[..., : CELLS // 4] = 0
    slack = CELLS // 12
    strength = np.sqrt(cv2.dilate(pairs.max(axis=1), np.ones((1, 2 * slack + 1)))).mean(axis=0) ** 2
    for _ in range(2):
        best = np.flatnonzero(strength == strength.max())
        middle = int(best[best < best[0] + 2 * slack].mean())
        if strength[middle] < LEAST_STRENGTH:
            return
        cells = []
        for side in range(4):
            window = pairs[side] * (np.abs(np.arange(CELLS) - middle) <= slack)
            slant, outer = np.unravel_index(window.argmax(), window.shape)
            cells.append(np.add.outer([inner[outer, tally[side, slant, inner[outer]].argmax()], outer], shifts[slant]))
        yield float(strength[middle]), np.hstack(cells)
        strength[max(0, middle - 2 * slack) : middle + 2 * slack] = 0
