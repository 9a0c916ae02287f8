"""What a disc is worth where it lies, and how near that call is."""

from dataclasses import dataclass
from math import hypot

from referee.model.board import CrokinoleBoard, Point

TWENTY = 20
RING_POINTS = (15, 10, 5)
CLOSE_SIGMAS = 2.0  # a gap within this many errors of nothing may be on either side of the line


@dataclass(frozen=True)
class Zone:
    points: int
    gap_mm: float  # from the disc's edge to the line that decides: positive if clear inside it, negative if touching
    close: bool  # the gap is too small for this picture to resolve


def zone(board: CrokinoleBoard, at_mm: Point, error_mm: float = 0.0) -> Zone:
    """The value of a disc on the surface: one that touches a line takes the lower. One leaning into the hole is 15."""
    far_edge_mm = hypot(*at_mm) + board.disc_radius_mm
    gaps_mm = [ring_mm - board.line_width_mm / 2 - far_edge_mm for ring_mm in board.rings_mm]
    points = next((points for points, gap_mm in zip(RING_POINTS, gaps_mm, strict=True) if gap_mm > 0), 0)
    gap_mm = min(gaps_mm, key=abs)
    return Zone(points, gap_mm, abs(gap_mm) < CLOSE_SIGMAS * error_mm)


def short_of_fifteen_mm(board: CrokinoleBoard, at_mm: Point) -> float:
    """How far a disc is from touching the 15 line from outside; zero or less if it is on or inside it."""
    return hypot(*at_mm) - board.disc_radius_mm - board.rings_mm[0] - board.line_width_mm / 2
