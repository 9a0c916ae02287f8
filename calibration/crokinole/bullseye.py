"""Guesses a board seen from above whose lines are too fine or too broken to be followed as arcs."""

import cv2
import numpy as np

from calibration.camera import Array
from calibration.plane import Plane

SIZE_PX = 400  # the long side of the map in which votes are counted
VOTERS = 6000  # the most line-like pixels
HEADINGS = 6
RADII = (0.55, 0.33)  # of the picture's short side: one of these is near enough to the board's


def find_bullseyes(sketch: Array) -> list[Plane]:
    """Circles about the point that most scraps of thin line face, as planes that map the unit circle onto them."""
    grey = cv2.GaussianBlur(cv2.cvtColor(sketch, cv2.COLOR_BGR2GRAY).astype(np.float32), (0, 0), 1.0)
    xx, xy, yy = (cv2.Sobel(grey, cv2.CV_32F, 2 - order, order) for order in range(3))
    # Curvature across a line adds up along it, and that of specks and noise does not.
    sign = np.sign(xx + yy)
    strength, twice = cv2.cartToPolar(*(cv2.GaussianBlur(sign * part, (0, 0), 2.5) for part in (xx - yy, 2 * xy)))
    standing = (strength / (cv2.blur(strength, (25, 25)) + 2)).ravel()
    voters = np.argpartition(-standing, min(VOTERS, len(standing) - 1))[:VOTERS]
    if standing[voters].max() < 1:
        return []
    shrink = max(sketch.shape) / SIZE_PX
    rows, columns = np.array(np.divmod(voters, sketch.shape[1])) / shrink
    angles = twice.ravel()[voters] / 2
    reach = np.arange(15, SIZE_PX // 2, 1.5, dtype=np.float32)
    along = np.concatenate([-reach, reach])[:, None]
    x, y = (columns + along * np.cos(angles)).astype(int), (rows + along * np.sin(angles)).astype(int)
    index = (y * SIZE_PX + x) * HEADINGS + (angles / np.pi * HEADINGS).astype(int) % HEADINGS
    inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < SIZE_PX)
    counts = np.bincount(index[inside], minlength=HEADINGS * SIZE_PX**2).reshape(SIZE_PX, SIZE_PX, HEADINGS)
    # Wood grain piles up votes from one direction; a centre has them from all.
    tally = np.sqrt(cv2.GaussianBlur(counts.astype(np.float32), (0, 0), 2.5)).sum(axis=-1)
    row, column = shrink * (np.array(np.unravel_index(tally.argmax(), tally.shape)) + 0.5)
    radii = np.array(RADII) * min(sketch.shape[:2])
    return [Plane(np.array([[radius, 0, column], [0, radius, row], [0, 0, 1]])) for radius in radii]
