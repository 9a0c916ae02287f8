"""How a board and its discs play."""

from dataclasses import dataclass

PEG_RADIUS_MM = 4.5
STRIKER_MASS = 2.6  # in coins
DROP_REACH_MM, DROP_SPEED_MM_S = 7.0, 420.0  # a disc further off the hole's centre, or faster, skims over it
GENTLEST_MM_S, HARDEST_MM_S = 250.0, 5000.0  # real players' flicks


@dataclass(frozen=True)
class Surface:
    """A bounce is the share of the closing speed that a collision returns."""

    slowing_mm_s2: float
    disc_bounce: float = 0.88
    peg_bounce: float = 0.7
    frame_bounce: float = 0.75
    throw: float = 0.0  # friction between discs, which sends a cut one off the line of their centres
