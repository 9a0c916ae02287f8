"""Measures how often a recording shows a new picture: a file may repeat pictures to make up its frame rate.

A repeat can be told from a still board only while something moves, so the rate is measured as each shot begins.
"""

from collections.abc import Iterator
from itertools import groupby

import cv2
import numpy as np

from calibration.arrays import Array
from referee.model.observed import OddFrameRate
from vision.frame import Frame
from vision.sources.health import LEAST_RATE
from vision.sources.stills import CHANGED_LEVELS, CHANGED_SAMPLES, SAMPLE_ROWS

WATCHED_S = 1.0  # of each shot
NEW_SHARE = 0.15  # of a shot's usual change; less is an encoder mending the last picture
PAUSE = 2.5  # times the usual wait for a new picture; a longer one is a stall, or nothing moved
LEAST_WAITS = 3  # to measure a rate by
LEAST_SHOTS = 3  # in a row that are slow, unless all are
SLOW_RATE = 0.9 * LEAST_RATE  # the measure is rough


class RepeatCheck:
    def __init__(self) -> None:
        self._shots: list[list[tuple[float, int]]] = []  # each frame's time, and how many of its samples changed
        self._last: Array | None = None

    def see(self, frame: Frame, in_shot: bool) -> None:
        if not in_shot:
            self._last = None
        elif self._last is None:
            self._shots.append([(frame.t, 0)])
            self._last = _samples(frame)
        elif frame.t - self._shots[-1][0][0] < WATCHED_S and (samples := _samples(frame)).shape == self._last.shape:
            self._shots[-1].append((frame.t, int(np.count_nonzero(cv2.absdiff(samples, self._last) > CHANGED_LEVELS))))
            self._last = samples

    def slow_stretches(self) -> Iterator[OddFrameRate]:
        """Those in which shots were shown with too few new pictures."""
        measured = [(shot[0][0], shot[-1][0], rate) for shot in self._shots if (rate := _rate(*np.transpose(shot)))]
        for is_slow, run in groupby(measured, key=lambda shot: shot[2] < SLOW_RATE):
            starts_t, ends_t, rates = zip(*run, strict=True)
            if is_slow and len(rates) >= min(LEAST_SHOTS, len(measured)):
                yield OddFrameRate(round(starts_t[0], 3), round(ends_t[-1], 3), round(float(np.median(rates)), 1))


def _samples(frame: Frame) -> Array:
    scale = min(1.0, SAMPLE_ROWS / min(frame.grey().shape))
    return cv2.resize(frame.grey(), None, fx=scale, fy=scale)


def _rate(times_s: Array, changes: Array) -> float | None:
    """New pictures a second, or None if too little moved to tell."""
    plain = changes >= CHANGED_SAMPLES
    if plain.sum() <= LEAST_WAITS:
        return None
    waits_s = np.diff(times_s[plain & (changes > NEW_SHARE * np.median(changes[plain]))])
    waits_s = waits_s[waits_s < PAUSE * np.median(waits_s)]
    return float(1 / waits_s.mean()) if len(waits_s) >= LEAST_WAITS else None
