"""Matching one list of things with another."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from calibration.camera import Array


def distances(these: ArrayLike, those: ArrayLike) -> Array:
    """From each of these points (rows) to each of those (columns)."""
    return np.linalg.norm(np.reshape(these, (-1, 1, 2)) - np.reshape(those, (1, -1, 2)), axis=-1)


def pair_up(costs: Array, apart: ArrayLike) -> list[tuple[int, int]]:
    """The cheapest (row, column) pairs. `apart` is what it costs to leave a row and a column unpaired."""
    savings = np.minimum(costs - apart, 0)
    return [
        (int(row), int(column))
        for row, column in zip(*linear_sum_assignment(savings), strict=True)
        if savings[row, column] < 0
    ]
