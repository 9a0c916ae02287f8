"""Turns measures into log odds, by small models that `tools.video.fit` fits to simulated play.

No measure is in seconds. Motion is measured from frame to frame, and against the table's own slowing, so that a slick
board, a slow one and a slowed film all read alike.
"""

from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array

WEIGHTS = Path(__file__).with_name("models.npz")

Measures = Mapping[str, ArrayLike]  # each has a value for every row, or one for all; NaN where it is not known


class Model(StrEnum):
    DETECTION = "detection"  # something in a reading is a disc on the surface
    HOLE = "hole"  # a disc has come to lie in crokinole's hole
    STEP = "step"  # blobs in two frames in a row are one disc
    TRACKLET = "tracklet"  # a chain of blobs is a disc
    LINK = "link"  # a disc was next seen at this other place
    SOURCE = "source"  # a disc that was not on the board is first seen here: the striker, or any other
    FATE = "fate"  # a disc is not seen again, for each `Fate`
    CHANGE = "change"  # a disc at rest was struck, or was moved by hand
    ONSET = "onset"  # a disc was flicked between this frame and the one before
    FLICK = "flick"  # there was a shot; and it was made with this disc, at this moment


def log_odds(model: Model, measures: Measures) -> Array:
    """(rows, answers)"""
    weights = _weights()[model]
    values = table(measures, weights["names"].tolist())
    layer = standardised(values, weights["mean"], weights["spread"])
    hidden = np.maximum(layer @ weights["first"] + weights["first_bias"], 0)
    hidden = np.maximum(hidden @ weights["second"] + weights["second_bias"], 0)
    return (hidden @ weights["last"] + layer @ weights["direct"] + weights["last_bias"]).astype(float)


def table(measures: Measures, names: list[str]) -> Array:
    """(rows, names)"""
    columns = [np.asarray(measures[name]) for name in names]
    values = np.empty((len(names), next((len(each) for each in columns if each.ndim), 1)), np.float32)
    for row, column in zip(values, columns, strict=True):
        row[:] = column
    return values.T


def standardised(values: Array, mean: Array, spread: Array) -> Array:
    """A measure that is not known counts as usual, and none as more than four deviations from that."""
    return np.nan_to_num((values - mean) / spread).clip(-4, 4)


def scaled(length_mm: ArrayLike) -> Array:
    """Lengths of either sign on a scale that is fine near zero, and logarithmic beyond a disc's radius."""
    return np.arcsinh(np.divide(length_mm, 8.0))


@cache
def _weights() -> dict[str, dict[str, Array]]:
    weights: dict[str, dict[str, Array]] = {}
    with np.load(WEIGHTS) as stored:
        for key, value in stored.items():
            model, part = key.split(".")
            weights.setdefault(model, {})[part] = value
    return weights
