"""From a guess at one circle of a crokinole board to its three lines, or to nothing."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from calibration.adjust import adjust_plane
from calibration.camera import Array
from calibration.picture import Picture
from calibration.plane import Plane, View
from calibration.trace import PROOF_REACH_MM, Curve, Profiles, Sightings, ink_of
from calibration.unroll import CELLS, SPOKES, Unrolled, unrolled
from referee.board import SHOOTING_LINE_MM

SECTORS = 60
RAYS, SECTOR_RAYS = (Curve.ring(1, count).normals for count in (SECTORS * SPOKES, SECTORS))
DRIFT_CELLS = 16  # how far off the guessed centre a ring may be
LEAST_SEEN = 0.15  # a ring with less proof than this is put where it usually is
LEAST_TOGETHER = 0.7  # of all the rings, for a guess to be worth tracing
AT_AN_EDGE = (15, 50), (1, 0.55)  # grey levels across a ring, and its worth: the ditch casts a line of shadow too
MOST_PEAKS = 9
STATIONS = (72, 120, 160)
USUAL_MM = np.array([102.0, 205.0, SHOOTING_LINE_MM])  # on real boards, with their spreads
SPREADS_MM = np.array([5.5, 12.0, 1.0])
ODDEST = 3.5  # spreads
LEAST_STRENGTH = 0.3  # of a ring in the unrolled board, where 1 is a plain line all the way round


@dataclass(frozen=True)
class Rings:
    plane: Plane
    radii_mm: Array
    ink: Array  # the direction in colour from the surface to its lines
    proof: Array  # for each ring, the share of its length at which it is the plainest line about

    @property
    def seen(self) -> Array:
        return self.proof > LEAST_SEEN

    @property
    def free(self) -> list[int]:
        """The rings whose size can be measured: against the outermost one that is seen, which sets the scale."""
        return np.flatnonzero(self.seen)[:-1].tolist()


def find_rings(picture: Picture, guess: Plane, reach: float) -> Rings | None:
    """The rings that lie within `reach` of the centre of `guess`, which may be some way off."""
    plane, cell = guess, reach / CELLS
    options = map(_drifted_rings, unrolled(picture, plane, RAYS, cell))
    strength, ink, found = max(options, key=lambda option: option[0])
    if strength < LEAST_TOGETHER:
        return None
    which, cells, weights = (np.array(part) for part in zip(*found, strict=True))
    radii_cells = cells.mean(axis=1)
    to_mm = USUAL_MM[which[-1]] / radii_cells[-1]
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


def _drifted_rings(lines: Unrolled) -> tuple[float, Array, list[tuple[int, Array, Array]]]:
    """The best two or three rings, each about its own centre: which ring it is, its cells, their weights."""
    steps = np.arange(-DRIFT_CELLS, DRIFT_CELLS + 1, 2)
    drifts = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
    shifts = np.rint(drifts[np.hypot(*drifts.T) <= DRIFT_CELLS] @ SECTOR_RAYS.T).astype(int)
    tally = lines.shifted(shifts).sum(axis=1, dtype=np.uint16) / (255 * SECTORS)
    strength = tally.max(axis=0)
    score, chosen = _choose(strength - np.median(strength) / 2)
    return score, lines.ink, [(ring, *lines.near(cell + shifts[tally[:, cell].argmax()])) for ring, cell in chosen]


def _choose(strength: Array) -> tuple[float, list[tuple[int, int]]]:
    """The two or three peaks that are spaced most like a board's rings: which ring each is, and its cell."""
    tops = (strength > LEAST_STRENGTH) & (strength == cv2.dilate(strength, np.ones((7, 1))).ravel())
    peaks = np.flatnonzero(tops & (strength > np.roll(strength, 1)) & (np.arange(CELLS) > CELLS // 10))
    peaks = np.sort(peaks[np.argsort(-strength[peaks])[:MOST_PEAKS]])
    best: tuple[float, list[tuple[int, int]]] = (0.0, [])
    for which in ([0, 1], [0, 2], [1, 2], [0, 1, 2]):
        if len(peaks) >= len(which):
            cells = np.array(list(combinations(peaks, len(which))))
            to_mm = USUAL_MM[which[-1]] / cells[:, -1]
            oddness = (cells * to_mm[:, None] - USUAL_MM[which]) / SPREADS_MM[which]
            misfit = np.abs(np.log(SHOOTING_LINE_MM / to_mm / CELLS / 0.8))  # the board should about fill the reach
            scores = strength[cells].sum(axis=1) - 0.04 * (oddness**2).sum(axis=1) - 0.15 * misfit
            scores *= np.abs(oddness).max(axis=1) < ODDEST
            if scores.max() > best[0]:
                best = (scores.max(), list(zip(which, cells[scores.argmax()], strict=True)))
    return best


def _concentric_rings(picture: Picture, plane: Plane, ink: Array) -> Rings | None:
    """Choose the rings again, now that they share a centre, and trace them."""
    cell_mm = 1.25 * SHOOTING_LINE_MM / CELLS
    lines = next(each for each in unrolled(picture, plane, RAYS, cell_mm) if each.ink @ ink > 0)
    strength = lines.shifted(np.zeros((1, SECTORS), int))[0].mean(axis=0) / 255
    strength *= np.interp(lines.ground_changes(), *AT_AN_EDGE)
    _, chosen = _choose(strength + LEAST_STRENGTH / 2)
    if not chosen:
        return None
    # One line may be worn away, glared out or outside the picture.
    which, radii_cells = (list(part) for part in zip(*chosen, strict=True))
    to_mm = USUAL_MM[which[-1]] / radii_cells[-1]
    plane, radii_mm = plane.scaled(to_mm / cell_mm), USUAL_MM.copy()
    radii_mm[which] = np.array(radii_cells) * to_mm
    for reach_mm in (7, 4):
        sighted = sight_rings(picture, plane, radii_mm, ink, reach_mm)
        seen = Sightings.joined([sighted[ring] for ring in which])
        plane, radii_mm = adjust_plane(plane, seen, radii_mm, which[:-1], 2)
    if np.abs((radii_mm - USUAL_MM) / SPREADS_MM).max() > ODDEST:
        return None
    profiles = ring_profiles(picture, plane, radii_mm, PROOF_REACH_MM)
    ink = ink_of([profiles[ring] for ring in which])
    return Rings(
        plane, radii_mm, ink, np.array([each.proof(ink) * (ring in which) for ring, each in enumerate(profiles)])
    )
