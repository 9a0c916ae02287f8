"""How often something was made, with no more certainty than the number of tries allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt

FEWEST_FOR_PERCENT = 5
FEWEST_FOR_TREND = 20  # in each half
SIGMAS = 1.96  # a margin holds the truth 19 times in 20


@dataclass(frozen=True)
class Rate:
    made: int
    tries: int

    @property
    def percent(self) -> int | None:
        return round(100 * self.made / self.tries) if self.tries >= FEWEST_FOR_PERCENT else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which holds for few tries and for rates near 0 or 1. There must be a try."""
        tries = self.tries + SIGMAS**2
        middle = (self.made + SIGMAS**2 / 2) / tries
        half = SIGMAS * sqrt(self.made * (self.tries - self.made) / self.tries + SIGMAS**2 / 4) / tries
        return middle - half, middle + half


@dataclass(frozen=True)
class Trend:
    """From the earlier half of some tries to the later, in percentage points."""

    change: int
    margin: int

    @property
    def is_clear(self) -> bool:
        return abs(self.change) > self.margin


def trend(periods: Sequence[tuple[int, int]]) -> Trend | None:
    """`periods` are (made, tries), the earliest first. None means too few tries to tell."""
    made, tries = sum(each for each, _ in periods), sum(each for _, each in periods)
    halves, so_far = [], Rate(0, 0)
    for period_made, period_tries in periods:
        so_far = Rate(so_far.made + period_made, so_far.tries + period_tries)
        halves.append((so_far, Rate(made - so_far.made, tries - so_far.tries)))
    earlier, later = max(halves, key=lambda pair: min(pair[0].tries, pair[1].tries), default=(so_far, so_far))
    if min(earlier.tries, later.tries) < FEWEST_FOR_TREND:
        return None
    margins = ((high - low) / 2 for low, high in (earlier.interval, later.interval))
    return Trend(round(100 * (later.made / later.tries - earlier.made / earlier.tries)), round(100 * hypot(*margins)))
