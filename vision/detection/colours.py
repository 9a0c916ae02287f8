"""Compares discs' colours, and groups them into sets."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import Array

WEIGHTS = np.array([0.6, 1, 1])  # of L*, a* and b*: shade and gloss change the first most
PLAINLY_TWO = 24.0  # groups this far apart are different sets
BARELY_TWO = 12.0  # and so are groups this far apart, if each is tight
TIGHT = 0.25  # a group's scatter, against the gap between the groups


def to_lab(bgr: ArrayLike) -> Array:
    """Colours in 8-bit units, as CIE Lab."""
    unit = np.clip(np.asarray(bgr, np.float32) / 255, 0, 1)
    return cv2.cvtColor(unit.reshape(-1, 1, 3), cv2.COLOR_BGR2Lab).reshape(unit.shape)


def to_code(lab: ArrayLike) -> str:
    """A Lab colour as "#rrggbb"."""
    rgb = cv2.cvtColor(np.array([[lab]], np.float32), cv2.COLOR_Lab2RGB)[0, 0]
    return "#" + np.rint(255 * rgb).astype(np.uint8).tobytes().hex()


def gaps(these: ArrayLike, those: ArrayLike) -> Array:
    """How unlike each of these Lab colours is to each of those."""
    return np.linalg.norm((np.reshape(these, (-1, 1, 3)) - np.reshape(those, (1, -1, 3))) * WEIGHTS, axis=-1)


def split(labs: Array, plainly_two: float = PLAINLY_TWO) -> list[Array]:
    """The colours as one group, or as two if they are of two sets."""
    if len(labs) < 2:
        return [labs]
    apart = gaps(labs, labs)
    cost = (np.minimum(apart[:, None], apart[None]) ** 2).sum(axis=-1)  # if these two stood for everyone
    first, second = np.unravel_index(cost.argmin(), cost.shape)
    nearer_first = apart[first] <= apart[second]
    groups = [labs[nearer_first], labs[~nearer_first]]
    if nearer_first.all():
        return [labs]
    gap, scatter = gaps(*middles(groups)).item(), np.sqrt(cost.min() / max(len(labs) - 2, 1))
    return groups if gap > plainly_two or (gap > BARELY_TWO and len(labs) > 3 and scatter < TIGHT * gap) else [labs]


def middles(groups: list[Array]) -> Array:
    return np.array([np.median(group, axis=0) for group in groups])
