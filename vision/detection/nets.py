"""Runs the small nets that are shipped beside this file."""

from functools import cache
from importlib.resources import files
from threading import Lock

import cv2
import numpy as np

from calibration.camera import Array

_IN_USE = Lock()  # a net keeps its inputs, so threads take turns


def ask(file_name: str, **inputs: Array) -> Array:
    with _IN_USE:
        net = _load(file_name)
        for name, batch in inputs.items():
            net.setInput(np.ascontiguousarray(batch), name)
        return net.forward().copy()


def scores_of(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@cache
def _load(file_name: str) -> cv2.dnn.Net:
    weights = files(__package__).joinpath(file_name).read_bytes()  # OpenCV can't open every path on Windows
    return cv2.dnn.readNetFromONNX(np.frombuffer(weights, np.uint8))
