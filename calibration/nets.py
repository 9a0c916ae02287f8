"""Runs the small nets that are shipped with the code."""

from functools import cache
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from calibration.arrays import Array

_IN_USE = Lock()  # a net keeps its inputs, so threads take turns


def ask(weights: Path, **inputs: Array) -> Array:
    with _IN_USE:
        net = _load(weights)
        for name, batch in inputs.items():
            net.setInput(np.ascontiguousarray(batch), name)
        return net.forward().copy()


def scores_of(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@cache
def _load(weights: Path) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.fromfile(weights, np.uint8))  # OpenCV can't open every path on Windows
