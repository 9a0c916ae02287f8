"""From a guess at one circle of a crokinole board to its three lines, or to nothing."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from calibration.adjust import adjust_plane
from calibration.camera import Array
from calibration.picture import Picture
from calibration.plane import Plane, View
from calibration.quality import PROOF_REACH_MM, proof
from calibration.trace import Curve, Profiles, Sightings, ink_of
from calibration.unroll import CELLS, SPOKES, Unrolled, unrolled
from referee.board import SHOOTING_LINE_MM

SECTORS = 60
RAYS, SECTOR_RAYS = (Curve.ring(1, count).normals for count in (SECTORS * SPOKES, SECTORS))
DRIFT_CELLS = 16  # how far off the guessed centre a ring may be
STATIONS = (72, 120, 160)
INNER_SHARE = (0.336, 0.018)  # the 15 line's radius over the shooting line's on real boards: mean and spread
MIDDLE_SHARE = (0.685, 0.035)  # and the 10 line's
LEAST_STRENGTH = 0.3  # of a ring in the unrolled board, where 1 is a plain line all the way round


@dataclass(frozen=True)
class Rings:
    plane: Plane
    radii_mm: Array
    ink: Array  # the direction in colour from the surface to its lines
    proof: Array  # for each ring, the share of its length at which it is the plainest line about


def find_rings(picture: Picture, guess: Plane, reach: float) -> Rings | None:
    """The rings that lie within `reach` of the centre of `guess`, which may be some way off."""
    plane, cell = guess, reach / CELLS
    options = map(_drifted_rings, unrolled(picture, plane, RAYS, cell))
    strength, ink, found = max(options, key=lambda option: option[0])
    if strength == 0:
        return None
    share, cells, weights = (np.array(part) for part in zip(*found, strict=True))
    radii_cells = cells.mean(axis=1)
    to_mm = share[-1] * SHOOTING_LINE_MM / radii_cells[-1]
    seen = Sightings(
        plane.to_px(cells[..., None] * SECTOR_RAYS * cell).reshape(-1, 2),
        np.repeat(np.arange(len(found)), SECTORS),
        np.zeros((cells.size, 2)),
        np.full(cells.size, 1 / to_mm),
        weights.ravel(),
    )
    plane, _ = adjust_plane(plane.scaled(to_mm / cell), seen, radii_cells * to_mm, range(len(found) - 1), 6)
    return _concentric_rings(picture, plane, ink)


def sight_rings(picture: Picture, view: View, radii_mm: Array, ink: Array, reach_mm: float) -> list[Sightings]:
    return [each.line(index, ink) for index, each in enumerate(ring_profiles(picture, view, radii_mm, reach_mm))]


def ring_profiles(picture: Picture, view: View, radii_mm: Array, reach_mm: float) -> list[Profiles]:
    return [Profiles(picture, view, Curve.ring(*ring), reach_mm) for ring in zip(radii_mm, STATIONS, strict=True)]


def _drifted_rings(lines: Unrolled) -> tuple[float, Array, list[tuple[float, Array, Array]]]:
    """The best two or three rings, each about its own centre: its share of the outer one, its cells, their weights."""
    steps = np.arange(-DRIFT_CELLS, DRIFT_CELLS + 1, 2)
    drifts = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
    shifts = np.rint(drifts[np.hypot(*drifts.T) <= DRIFT_CELLS] @ SECTOR_RAYS.T).astype(int)
    tally = lines.shifted(shifts).sum(axis=1, dtype=np.uint16) / (255 * SECTORS)
    strength = tally.max(axis=0)
    score, chosen = _choose(strength - np.median(strength) / 2, spare=1)
    return score, lines.ink, [(share, *lines.near(cell + shifts[tally[:, cell].argmax()])) for share, cell in chosen]


def _choose(strength: Array, spare: int) -> tuple[float, list[tuple[float, int]]]:
    """The peaks that are spaced most like a board's rings, of which `spare` may be missing, with their usual shares."""
    peaks = np.flatnonzero((strength > LEAST_STRENGTH) & (strength == cv2.dilate(strength, np.ones((7, 1))).ravel()))
    peaks = np.sort(sorted(peaks[peaks > CELLS // 10], key=lambda peak: -strength[peak])[:9])
    shares, spreads = np.array([INNER_SHARE, MIDDLE_SHARE, (1, 0)]).T
    best: tuple[float, list[tuple[float, int]]] = (0.0, [])
    for count in range(3 - spare, 4):
        for which in map(list, combinations(range(3), count)):
            for radii in map(np.array, combinations(peaks, count)):
                outer = radii[-1] / shares[which[-1]]
                oddness = (radii / outer - shares[which])[:-1] / np.hypot(spreads[which][:-1], spreads[which[-1]] / 2)
                score = strength[radii].sum() - 0.05 * (oddness**2).sum() - 0.15 * abs(np.log(outer / CELLS / 0.8))
                if score > best[0] and np.abs(oddness).max() < 3.5:
                    best = (score, list(zip(shares[which], radii, strict=True)))
    return best


def _concentric_rings(picture: Picture, plane: Plane, ink: Array) -> Rings | None:
    """Choose the rings again, now that they share a centre, and trace them."""
    cell_mm = 1.25 * SHOOTING_LINE_MM / CELLS
    lines = next(each for each in unrolled(picture, plane, RAYS, cell_mm) if each.ink @ ink > 0).lines
    strength = cv2.GaussianBlur(cv2.dilate(lines, np.ones((1, 3), np.uint8)).mean(axis=0), (1, 3), 0.6).ravel()
    _, chosen = _choose(strength + LEAST_STRENGTH / 2, spare=0)
    if not chosen:
        return None
    radii_mm = np.array([radius * cell_mm for _, radius in chosen])
    plane, radii_mm = plane.scaled(SHOOTING_LINE_MM / radii_mm[2]), radii_mm * SHOOTING_LINE_MM / radii_mm[2]
    for reach_mm in (7, 4):
        seen = Sightings.joined(sight_rings(picture, plane, radii_mm, ink, reach_mm))
        plane, radii_mm = adjust_plane(plane, seen, radii_mm, (0, 1), 2)
    profiles = ring_profiles(picture, plane, radii_mm, PROOF_REACH_MM)
    ink = ink_of(profiles)
    proofs = [proof(each.line(index, ink), plane, radii_mm) for index, each in enumerate(profiles)]
    return Rings(plane, radii_mm, ink, np.array(proofs))
