"""A recording that plays at its own pace, as if it were a camera."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from referee.observed import Gap
from referee.refusal import Refusal
from vision.sources.feed import Frames, Lost, now_s
from vision.sources.frames import PlanarFrame
from vision.sources.recording import Recording

SEEK_S = 1.0  # after falling behind, aim this far ahead so as to be on time again
ONE_THREAD_PIXELS = 1280 * 720  # any laptop decodes this in time on one core
BURST = 10  # frames decoded together: one at a time, with a sleep between, takes half as much CPU again


class PlayedFeed:
    frozen_s = math.inf  # titles and rendered clips stand perfectly still

    def __init__(self, path: str, start_t: float) -> None:
        self._recording = Recording(path)
        self._recording.from_s = start_t  # a resumed match must not see its shots again; past the end, nothing plays
        self._began_s: float | None = None

    def frames(self) -> Frames:
        if self._began_s is not None:
            self._recording.from_s = now_s() - self._began_s + SEEK_S
        large = math.prod(self._recording.size_px) > ONE_THREAD_PIXELS
        try:
            with closing(self._recording.read("AUTO" if large else "NONE")) as items:
                # A hole in the times tells of a gap, as with a camera.
                for frame in _in_bursts(item for item in items if not isinstance(item, Gap)):
                    self._began_s = self._began_s or now_s() - frame.t
                    time.sleep(max(0, self._began_s + frame.t - now_s()))
                    yield frame
        except Refusal as gone:
            raise Lost(str(gone)) from None


def _in_bursts(frames: Iterator[PlanarFrame]) -> Iterator[PlanarFrame]:
    while burst := list(islice(frames, BURST)):
        yield from burst
