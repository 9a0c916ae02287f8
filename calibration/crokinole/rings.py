"""From the net's alignment of a crokinole board to those of its three lines that show."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.adjust import adjust_plane
from calibration.arrays import Array
from calibration.consensus import INKS, agreed
from calibration.locate import Alignment
from calibration.picture import Picture
from calibration.plane import Plane, View
from calibration.trace import PROOF_REACH_MM, Curve, Profiles, Sightings, ink_of

LEAST_SEEN = 0.2  # a ring with less proof than this stays where the net put it
STATIONS = (48, 80, 112)
BENDS_MM = ((16, 9, 9), (16, 3, 3))  # how far out a ring's radius and its centre may be, in each search


@dataclass(frozen=True)
class Rings:
    plane: Plane
    sizes_mm: Array  # of the three lines, and the edge
    ink: Array  # the direction in colour from the surface to its lines
    proof: Array  # for each ring, the share of its length at which it is the plainest line about

    @property
    def seen(self) -> Array:
        return self.proof > LEAST_SEEN


def find_rings(picture: Picture, found: Alignment) -> Rings:
    """Each ring is first looked for by itself. Those that show pin the plane down, so that the rest are easier."""
    rings, inks = Rings(found.plane, found.sizes_mm, INKS[0], np.ones(3)), list(INKS)
    for bends_mm in BENDS_MM:
        profiles = ring_profiles(picture, rings.plane, rings.sizes_mm, sum(bends_mm[:2]))
        options = [[agreed([ring], ink, _bends(ring.comb.curve) * bends_mm) for ring in profiles] for ink in inks]
        ink, courses = max(zip(inks, options, strict=True), key=lambda option: sum(plain for plain, _ in option[1]))
        plainest = max(plain for plain, _ in courses) + 1e-9
        parts = [
            replace(seen, curve=seen.curve + index, weight=seen.weight * (plain / plainest) ** 2)
            for index, (plain, seen) in enumerate(courses)
        ]
        rings = _adjusted(found, replace(rings, ink=ink), Sightings.joined(parts), 4)
        rings = _adjusted(found, rings, sight_rings(picture, rings.plane, rings, 3), 2)
        profiles = ring_profiles(picture, rings.plane, rings.sizes_mm, PROOF_REACH_MM)
        inks = [ink_of(profiles, ink)]
        rings = replace(rings, ink=inks[0], proof=np.array([each.proof(inks[0]) for each in profiles]))
        if rings.seen.all():
            break
        # What was taken for a line that isn't there has bent the fit.
        seen = sight_rings(picture, rings.plane, rings, 3)
        rings = _adjusted(found, replace(rings, plane=found.plane, sizes_mm=found.sizes_mm), seen, 4)
        if bends_mm is not BENDS_MM[-1]:
            rings = replace(rings, proof=np.ones(3))
    return rings


def sight_rings(picture: Picture, view: View, rings: Rings, reach_mm: float) -> Sightings:
    """Those that are seen."""
    profiles = ring_profiles(picture, view, rings.sizes_mm, reach_mm)
    seen = Sightings.joined([each.line(index, rings.ink) for index, each in enumerate(profiles)])
    return replace(seen, weight=seen.weight * rings.seen[seen.curve])


def ring_profiles(picture: Picture, view: View, sizes_mm: Array, reach_mm: float) -> list[Profiles]:
    return [Profiles(picture, view, Curve.ring(*ring), reach_mm) for ring in zip(sizes_mm[:3], STATIONS, strict=True)]


def _bends(ring: Curve) -> Array:
    return np.column_stack([np.ones(len(ring.normals)), ring.normals])


def _adjusted(found: Alignment, rings: Rings, seen: Sightings, slack_px: float) -> Rings:
    plane, sizes_mm = adjust_plane(rings.plane, seen, rings.sizes_mm, (0, 1, 3), slack_px, found.landmarks.misses)
    return replace(rings, plane=plane, sizes_mm=sizes_mm)
