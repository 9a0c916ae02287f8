"""Directions in which to sample round a disc."""

import numpy as np

from calibration.arrays import Array


def unit_circle(count: int) -> Array:
    """Rows of (x, y), evenly spaced from the x axis."""
    angles = np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)])
