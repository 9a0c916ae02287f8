"""A rough look at whether a live picture changes: enough to tell an idle board and a frozen camera."""

import math

import cv2
import numpy as np

from calibration.camera import Array
from vision.frame import Frame

SAMPLE_ROWS = 120  # a disc then covers a dozen samples or more
MOVED_LEVELS = 20  # above a sensor's noise and mains flicker
MOVED_SAMPLES = 3
IDLE_AFTER_S = 0.5  # a disc's last creep is too slow to show here
IDLE_LOOK_S = 0.15  # between looks while idle, so motion may have begun this long before it is noticed


class Change:
    def __init__(self) -> None:
        self._last: Array | None = None
        self._at_rest: Array | None = None
        self.moved_t = self._looked_t = -math.inf
        self.changed_t = 0.0  # when any sample last differed at all
        self.idle = False

    def see(self, frame: Frame) -> None:
        if self.idle and frame.t - self._looked_t < IDLE_LOOK_S:
            return
        grey, self._looked_t = frame.grey(), frame.t
        step = max(1, min(grey.shape) // SAMPLE_ROWS)
        samples = np.ascontiguousarray(grey[::step, ::step])
        if self._last is None or not np.array_equal(samples, self._last):
            self._last, self.changed_t = samples, frame.t
            if self._moved(samples):
                self._at_rest, self.moved_t = samples, frame.t
        self.idle = frame.t - self.moved_t > IDLE_AFTER_S

    def _moved(self, samples: Array) -> bool:
        if self._at_rest is None or self._at_rest.shape != samples.shape:
            return True
        return bool(np.count_nonzero(cv2.absdiff(samples, self._at_rest) > MOVED_LEVELS) >= MOVED_SAMPLES)
