"""What the disc finder reports."""

from dataclasses import dataclass, field
from enum import StrEnum

from calibration.arrays import Array
from referee.model.board import Point

Lab = tuple[float, float, float]  # CIE L* (0 to 100), a* and b*

LIKELY = 0.5  # a score from which a candidate is more often a disc than not


class Place(StrEnum):
    SURFACE = "surface"  # also one that leans into the hole
    HOLE = "hole"  # flat in it
    OUT = "out"  # in the ditch or a pocket, or beside the board; `at_mm` is then only where it seems to be


@dataclass(frozen=True)
class Candidate:
    """Something that may be a disc."""

    at_mm: Point  # where it stands
    radius_mm: float
    height_mm: float  # of its top face above the surface
    error_mm: float  # one standard deviation of `at_mm` in its worst direction, without the calibration's own
    score: float  # 0 to 1
    place: Place
    in_hole: float = field(default=0.0, kw_only=True)  # the net's chance that it lies flat in crokinole's hole
    out: float = field(default=0.0, kw_only=True)  # and that it is in the ditch or a pocket, or on the frame


@dataclass(frozen=True)
class Sighting(Candidate):
    """A candidate that has been fitted to the full-size pixels."""

    lab: Lab  # the top face as the picture shows it
    even_lab: Lab  # and as it would look in the light that most of the board had when first seen, well exposed


@dataclass(frozen=True)
class Proposal:
    candidates: tuple[Candidate, ...]  # best first
    cover: Array  # true in the cells of the straightened view that a hand, an arm or clutter hides
