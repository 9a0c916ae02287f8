"""Puts a live feed's pictures on the match's timeline."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

from vision.sources.feed import Lost

JUMP_S = 12.0  # longer than any feed's timeout or opening burst, so it is the laptop's sleep or a clock being set
LEAST_STEP_S = 0.001
USUAL_INTERVAL_S = 1 / 30
INTERVAL_FRAMES = 90  # enough to hold several stalls and their bursts
# In usual intervals between pictures.
LATE = 1.3  # a longer wait may be a stall
HURRIED = 0.75  # a shorter one is part of a burst

T = TypeVar("T")


class MatchClock:
    """Gives a feed's frames their times in the match.

    The feed's own clock spaces them, since they arrive in bursts. The laptop's says where each connection starts.
    """

    def __init__(self, start_t: float) -> None:
        self._next_t = start_t  # the earliest that the next frame may have
        self._zero_s: float | None = None  # our time when `t` was 0
        self._arrived_s = self._offset_s = 0.0
        self._feed_s: float | None = None

    def connect(self) -> None:
        self._feed_s = None

    def time_of(self, feed_s: float, arrived_s: float) -> float:
        """The match's time for a picture, always later than the last. Both arguments are seconds, on their own clocks.

        Raises `Lost` if the picture has lain in a buffer while the laptop slept.
        """
        if self._zero_s is None:
            self._zero_s = arrived_s - self._next_t
        if self._feed_s is not None and arrived_s - self._arrived_s > JUMP_S:
            raise Lost("The laptop was asleep. Keep it awake, with its lid open.")
        step_s = math.inf if self._feed_s is None else feed_s - self._feed_s
        self._feed_s, self._arrived_s = feed_s, arrived_s
        if not 0 < step_s < JUMP_S:
            self._offset_s = max(arrived_s - self._zero_s, self._next_t) - feed_s
        t = max(feed_s + self._offset_s, self._next_t)
        self._next_t = t + LEAST_STEP_S
        return t


def spread_bursts(arrivals: Iterable[tuple[float, T]]) -> Iterator[tuple[float, T]]:
    """Likely times of capture, for pictures that have only times of arrival.

    A picture that comes on time passes at once. A late one waits to see whether a burst follows it, which is then
    spread evenly over the stall.
    """
    recent_s: deque[float] = deque(maxlen=INTERVAL_FRAMES)
    held: list[T] = []
    given_s = math.inf
    for arrived_s, picture in arrivals:
        measured = len(recent_s) > INTERVAL_FRAMES // 3
        interval_s = (recent_s[-1] - recent_s[0]) / (len(recent_s) - 1) if measured else USUAL_INTERVAL_S
        if held and arrived_s - recent_s[-1] > HURRIED * interval_s:
            yield from _evenly(held, given_s, recent_s[-1])
            held, given_s = [], recent_s[-1]
        recent_s.append(arrived_s)
        held.append(picture)
        if arrived_s - given_s < (len(held) - 1 + LATE) * interval_s:
            yield from _evenly(held, min(given_s, arrived_s), arrived_s)
            held, given_s = [], arrived_s
    if held:
        yield from _evenly(held, given_s, recent_s[-1])


def _evenly(pictures: list[T], after_s: float, last_s: float) -> Iterator[tuple[float, T]]:
    for count, picture in enumerate(pictures, 1):
        yield after_s + (last_s - after_s) * count / len(pictures), picture
