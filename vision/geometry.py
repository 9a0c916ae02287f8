"""Matching one list of things with another."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from calibration.camera import Array


def lengths(vectors: ArrayLike) -> Array:
    """Along the last axis. This is several times as fast as NumPy's norm."""
    squares = np.square(vectors)
    return np.sqrt(squares @ np.ones(squares.shape[-1], squares.dtype))


def distances(these: ArrayLike, those: ArrayLike) -> Array:
    """From each of these points (rows) to each of those (columns)."""
    return np.abs(_as_complex(these) - _as_complex(those).T)


def _as_complex(points: ArrayLike) -> Array:
    """A column of them. NumPy is slow along an axis of two."""
    return np.ascontiguousarray(points, float).reshape(-1, 2).view(complex)


def pair_up(costs: Array, apart: ArrayLike) -> list[tuple[int, int]]:
    """The cheapest (row, column) pairs. `apart` is what it costs to leave a row and a column unpaired."""
    savings = np.minimum(costs - apart, 0)
    return [
        (int(row), int(column))
        for row, column in zip(*linear_sum_assignment(savings), strict=True)
        if savings[row, column] < 0
    ]
