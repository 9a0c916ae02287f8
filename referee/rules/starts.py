"""How far from a legal place a shot may seem to start before the referee says so."""

from enum import Enum, auto

# Fingers hide the start, and ordinary players stray a little over the line: (allowance in mm, errors on top of it).
DOUBTFUL = (5.0, 2.0)
CLEAR = (9.0, 3.0)


class Placing(Enum):
    GOOD = auto()
    DOUBTFUL = auto()
    BAD = auto()


def placing(off_mm: float, error_mm: float) -> Placing:
    """Judge a start that was read as `off_mm` outside the nearest legal place."""
    doubtful_mm, clear_mm = (allowance_mm + errors * error_mm for allowance_mm, errors in (DOUBTFUL, CLEAR))
    return Placing.BAD if off_mm > clear_mm else Placing.DOUBTFUL if off_mm > doubtful_mm else Placing.GOOD
