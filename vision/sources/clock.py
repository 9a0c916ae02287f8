"""Puts a live feed's frames on the match's timeline."""

import math

from vision.sources.feed import Lost

LATE_S = 3.0  # frames that come this long after their time are stale, and connecting again throws them away
JUMP_S = 12.0  # longer than any feed's timeout or opening burst, so it is the laptop's sleep or a clock being set
DRIFT = 0.001  # a camera's clock may run this much slower than ours
LEAST_STEP_S = 0.001


class MatchClock:
    """The feed's own clock spaces the frames, since they arrive in bursts. Ours says where each connection starts."""

    def __init__(self, start_t: float) -> None:
        self._next_t = start_t  # the earliest that the next frame may have
        self._zero_s: float | None = None  # our time when `t` was 0
        self._arrived_s = self._offset_s = self._least_lag_s = 0.0
        self._feed_s: float | None = None

    def connect(self) -> None:
        self._feed_s = None

    def time_of(self, feed_s: float, arrived_s: float) -> float:
        """Always later than the last. Raises `Lost` if the frame is stale."""
        if self._zero_s is None:
            self._zero_s = arrived_s - self._next_t
        due_t = arrived_s - self._zero_s
        silence_s, step_s = 0.0, math.inf
        if self._feed_s is not None:
            silence_s, step_s = arrived_s - self._arrived_s, feed_s - self._feed_s
        self._feed_s, self._arrived_s = feed_s, arrived_s
        if not 0 < step_s < JUMP_S:
            self._offset_s, self._least_lag_s = max(due_t, self._next_t) - feed_s, 0.0
        t = max(feed_s + self._offset_s, self._next_t)
        self._least_lag_s = min(self._least_lag_s + DRIFT * silence_s, due_t - t)
        if due_t - t - self._least_lag_s > LATE_S or silence_s > JUMP_S:
            raise Lost("The pictures came too late to use. Check the Wi-Fi, and keep the laptop awake.")
        self._next_t = t + LEAST_STEP_S
        return t
