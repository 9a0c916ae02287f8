"""Converts and compares discs' colours."""

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array

WEIGHTS = np.array([0.6, 1, 1])  # of L*, a* and b*: shade and gloss change the first most
PLAINLY_TWO = 24.0  # groups this far apart are different sets
# OpenCV builds large tables for its first Lab conversion, which takes as long as reading a photo. These are its sums.
BGR_TO_XYZ = np.array([(0.189828, 0.072169, 0.872766), (0.376219, 0.715160, 0.109477), (0.433953, 0.212671, 0.017758)])
XYZ_TO_LAB = np.array([(0, 500, 0), (116, -500, 200), (0, 0, -200)])


def to_lab(bgr: ArrayLike) -> Array:
    """Colours in 8-bit units, as CIE Lab."""
    unit = np.clip(np.asarray(bgr, np.float32) / 255, 0, 1)
    linear = np.where(unit > 0.04045, ((unit + 0.055) / 1.055) ** 2.4, unit / 12.92) @ BGR_TO_XYZ
    return (np.where(linear > 0.008856, np.cbrt(linear), 7.787 * linear + 16 / 116) @ XYZ_TO_LAB - (16, 0, 0)).astype(
        np.float32
    )


def to_code(lab: ArrayLike) -> str:
    """A Lab colour as "#rrggbb"."""
    roots = np.add(lab, (16, 0, 0)) @ np.linalg.inv(XYZ_TO_LAB)
    linear = (np.where(roots > 6 / 29, roots**3, (roots - 16 / 116) / 7.787) @ np.linalg.inv(BGR_TO_XYZ)).clip(0, 1)
    rgb = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)[::-1]
    return "#" + np.rint(255 * rgb).astype(np.uint8).tobytes().hex()


def from_code(code: str) -> Array:
    """A colour that is written "#rrggbb", as 8-bit BGR."""
    return np.array(list(bytes.fromhex(code[1:]))[::-1], np.uint8)


def gaps(these: ArrayLike, those: ArrayLike) -> Array:
    """How unlike each of these Lab colours is to each of those."""
    return np.linalg.norm((np.reshape(these, (-1, 1, 3)) - np.reshape(those, (1, -1, 3))) * WEIGHTS, axis=-1)
