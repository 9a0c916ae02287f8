"""Matching one list of things with another."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from calibration.camera import Array


def lengths(vectors: ArrayLike) -> Array:
    """Along the last axis. On small arrays this is several times as fast as NumPy's norm."""
    vectors = np.asarray(vectors)
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def distances(these: ArrayLike, those: ArrayLike) -> Array:
    """From each of these points (rows) to each of those (columns)."""
    return lengths(np.asarray(these).reshape(-1, 1, 2) - np.asarray(those).reshape(1, -1, 2))


def pair_up(costs: Array, apart: ArrayLike) -> list[tuple[int, int]]:
    """The cheapest (row, column) pairs. `apart` is what it costs to leave a row and a column unpaired."""
    savings = np.minimum(costs - apart, 0)
    return [
        (int(row), int(column))
        for row, column in zip(*linear_sum_assignment(savings), strict=True)
        if savings[row, column] < 0
    ]
