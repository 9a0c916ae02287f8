"""The frames that wait between a live source and an analysis that may be slower."""

import threading
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass

from referee.observed import Gap
from vision.frame import Frame
from vision.sources.change import IDLE_LOOK_S
from vision.sources.frames import HOLE_S

PATIENCE_S = 1.5  # a pause up to this long, as for finding the board, loses nothing
IDLE_EVERY_S = 0.2  # idle frames are thinned to this, which still shows that the board stayed at rest
BATCH_S = 0.22  # idle frames are handed over together: waking for one costs more than analysing it
MOST_BEHIND_S = 3.0  # a later call would come after the next shot
MOST_FRAMES = 100  # 300 MB at 1080p


@dataclass(frozen=True)
class _Waiting:
    frame: Frame
    idle: bool
    gap: Gap | None  # what was missed just before it


class Backlog:
    """A queue that never makes the source wait. It drops idle frames first, and then the oldest."""

    def __init__(self) -> None:
        self._waiting: deque[_Waiting] = deque()
        self._changed = threading.Condition()
        self._ended = False
        self._gap: Gap | None = None
        self._taken_t: float | None = None

    def put(self, frame: Frame, idle: bool, gap: Gap | None = None) -> bool:
        """Returns whether any frame had to be dropped."""
        with self._changed:
            self._waiting.append(_Waiting(frame, idle, gap))
            count = len(self._waiting)
            if self._behind_s() > PATIENCE_S:
                self._thin()
            while self._behind_s() > MOST_BEHIND_S or len(self._waiting) > MOST_FRAMES:
                self._note(self._waiting.popleft().gap)
            if gap or not idle or self._behind_s() >= BATCH_S:
                self._changed.notify()
            return len(self._waiting) < count

    def end(self) -> None:
        """No more will come. What waits can still be taken."""
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def take(self) -> Frame | Gap | None:
        """The next frame, after a gap if play may have been missed; None at the end."""
        with self._changed:
            while not self._waiting:
                if self._ended:
                    return None
                self._changed.wait(0.5)  # on Windows, Ctrl-C can't break an endless wait
            first = self._waiting.popleft()
            self._note(first.gap)
            taken_t, self._taken_t = self._taken_t, first.frame.t
            gap, self._gap = self._gap, None
            if gap:
                gap = Gap(gap.t if taken_t is None else min(gap.t, taken_t), first.frame.t, gap.cause)
            elif taken_t is not None and first.frame.t - taken_t > HOLE_S:
                gap = Gap(taken_t, first.frame.t, "The computer could not keep up with the camera.")
            if gap:
                self._waiting.appendleft(_Waiting(first.frame, first.idle, None))
            return gap or first.frame

    def _note(self, gap: Gap | None) -> None:
        self._gap = self._gap or gap

    def _behind_s(self) -> float:
        return self._waiting[-1].frame.t - self._waiting[0].frame.t

    def _thin(self) -> None:
        first, *rest = self._waiting
        kept = deque([first])
        moving_t = [each.frame.t for each in rest if not each.idle] + [rest[-1].frame.t]
        for this in rest:
            # The last frames before anything is seen to move may show where a shot started.
            spare = not this.gap and moving_t[bisect_left(moving_t, this.frame.t)] - this.frame.t > 2 * IDLE_LOOK_S
            if not spare or this.frame.t - kept[-1].frame.t >= IDLE_EVERY_S:
                kept.append(this)
        self._waiting = kept
