"""Puts back the frames that a screen recorder leaves out while nothing moves."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Array
from vision.frame import Frame
from vision.sources.frames import PlanarFrame

LEAST_HOLD_S = 0.25  # longer than any frame of a camera in poor light
LONGEST_HOLD_S = 3600.0  # more is a broken timestamp
REPEAT_S = 1 / 30
SAMPLE_ROWS, CHANGED_LEVELS, CHANGED_SAMPLES = 180, 20, 4  # a disc covers some thirty samples
NEAR_SAMPLES = 25  # across the area that a moving hand explains


def with_stills(frames: Iterable[PlanarFrame | None]) -> Iterator[PlanarFrame | None]:
    """Repeats a frame through the wait for the next, if nothing can have happened in it. None stands for damage.

    The frame that ends such a wait is the first in which something moves, so it differs only where the one after it
    differs too.
    """
    last, rest = None, iter(frames)
    for frame in rest:
        coming = [frame]
        while frame and last and LEAST_HOLD_S < frame.t - last.t < LONGEST_HOLD_S:
            coming = [following := next(rest, frame)]
            if _held_still(last, frame, following or frame):
                repeats = round((frame.t - last.t) / REPEAT_S)
                for t in np.linspace(last.t, frame.t, repeats + 1)[1:-1].tolist():
                    yield replace(last, t=t)
            yield frame
            if following is frame:
                return
            last, frame = frame, following
        yield from coming
        last = frame


def _held_still(before: PlanarFrame, after: PlanarFrame, following: PlanarFrame) -> bool:
    if not before.layout is after.layout is following.layout:
        return False
    changed = changed_between(before, after)
    if following.t - after.t < LEAST_HOLD_S:
        moving = cv2.dilate(changed_between(after, following), np.ones((NEAR_SAMPLES, NEAR_SAMPLES), np.uint8))
        changed = cv2.subtract(changed, moving)
    return cv2.countNonZero(changed) < CHANGED_SAMPLES


def changed_between(first: Frame, second: Frame) -> Array:
    """A mask, of at most `SAMPLE_ROWS` on its short side, that is 255 where two frames of one size differ."""
    scale = min(1.0, SAMPLE_ROWS / min(first.grey().shape))
    apart = cv2.resize(cv2.absdiff(first.grey(), second.grey()), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.threshold(apart, CHANGED_LEVELS, 255, cv2.THRESH_BINARY)[1]
