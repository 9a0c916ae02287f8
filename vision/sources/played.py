"""A recording that plays at its own pace, as if it were a camera."""

import math
import time
from contextlib import closing

from referee.observed import Gap
from referee.refusal import Refusal
from vision.sources.feed import Frames, Lost, now_s
from vision.sources.recording import Recording

SEEK_S = 1.0  # after falling behind, aim this far ahead so as to be on time again
ONE_THREAD_PIXELS = 1280 * 720  # any laptop decodes this in time on one core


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
            with closing(self._recording.read("AUTO" if large else "SLICE")) as items:
                for frame in items:
                    if not isinstance(frame, Gap):  # the hole in the times tells of it, as with a camera
                        self._began_s = self._began_s or now_s() - frame.t
                        time.sleep(max(0, self._began_s + frame.t - now_s()))
                        yield frame
        except Refusal as gone:
            raise Lost(str(gone)) from None
