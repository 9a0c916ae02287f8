"""What a camera, a stream and a played file have in common."""

import sys
import time
from collections.abc import Generator
from typing import Protocol

from vision.sources.frames import PictureFrame, PlanarFrame

FROZEN_S = 2.0  # a sensor's noise makes every picture differ, so this long without a change is a fault

Frames = Generator[PictureFrame | PlanarFrame, None, None]


class Lost(Exception):
    """A feed has failed, and is worth another try. The message says why, and what a player can do."""


class Feed(Protocol):
    @property
    def frozen_s(self) -> float:
        """How long its picture may stay exactly the same."""

    def frames(self) -> Frames:
        """Connect, and yield frames as they come, timed by any clock. Raises `Lost`; ends only if there is no more."""


def now_s() -> float:
    """A steady clock that runs on while the laptop sleeps, which `time.monotonic` does not."""
    if sys.platform == "win32":
        return time.perf_counter()
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))
