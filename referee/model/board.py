"""The boards of both games and the discs on them, in millimetres.

The origin is the board's centre. Seen from above, x runs right and y runs down, so a growing angle turns clockwise.
The seats lie on the axes: crokinole's quadrant lines and carrom's pockets are on the diagonals.
"""

from dataclasses import dataclass
from enum import StrEnum
from math import cos, radians, sin
from typing import ClassVar

Point = tuple[float, float]

SHOOTING_LINE_MM = 304.8  # one camera can't tell size, so this radius sets crokinole's scale
CARROM_HALF_MM = 370.0  # and half the surface's width sets carrom's


class Game(StrEnum):
    CROKINOLE = "crokinole"
    CARROM = "carrom"


class Colour(StrEnum):
    """Which set a disc belongs to. Crokinole's sets are numbered as the camera meets them, and are not sides."""

    FIRST = "first"
    SECOND = "second"
    THIRD = "third"
    WHITE = "white"
    BLACK = "black"
    QUEEN = "queen"
    STRIKER = "striker"


def _round_the_centre(radius_mm: float, first_deg: float, count: int) -> tuple[Point, ...]:
    angles = (radians(first_deg + 360 * step / count) for step in range(count))
    return tuple((radius_mm * cos(angle), radius_mm * sin(angle)) for angle in angles)


@dataclass(frozen=True)
class CrokinoleBoard:
    """A measured board. The defaults are the tournament sizes."""

    game: ClassVar[Game] = Game.CROKINOLE

    rings_mm: tuple[float, float, float] = (101.6, 203.2, SHOOTING_LINE_MM)  # to the middle of each line
    line_width_mm: float = 1.6
    edge_mm: float = 330.0  # from the centre to where the surface ends
    hole_radius_mm: float = 17.45
    pegs_mm: tuple[Point, ...] = _round_the_centre(101.6, 22.5, 8)
    disc_radius_mm: float = 16.0
    disc_height_mm: float = 10.0


@dataclass(frozen=True)
class CarromBoard:
    """A measured board. The defaults are those of the ICF Laws."""

    game: ClassVar[Game] = Game.CARROM

    edge_mm: float = CARROM_HALF_MM  # from the centre to the frame
    pockets_mm: tuple[Point, ...] = _round_the_centre(491.8, 45, 4)
    pocket_radius_mm: float = 22.25
    base_lines_mm: tuple[float, float] = (237.2, 269.0)  # from the centre to the inner and the outer line
    base_half_length_mm: float = 235.0  # to the far side of a base circle
    base_seen: bool = True  # false where the print has worn away, and the base is only where the Laws put it
    outer_circle_radius_mm: float = 85.0
    diagonal_circles_mm: tuple[Point, ...] = _round_the_centre(171.0, 45, 4)
    diagonal_circle_radius_mm: float = 34.0
    disc_radius_mm: float = 15.5
    disc_height_mm: float = 8.0
    striker_radius_mm: float = 20.5


Board = CrokinoleBoard | CarromBoard


@dataclass(frozen=True)
class Disc:
    """A disc at rest. Its id lasts for as long as it stays on the surface; one that is put back gets a new id."""

    id: int
    colour: Colour
    at_mm: Point
    error_mm: float = 0.5  # one standard deviation of its place against the nearby lines
    seen: bool = True  # false while something hides it: it is then where it was last seen
