"""How a camera that is not fixed moves its picture."""

from enum import StrEnum
from math import tau

import cv2
import numpy as np

from calibration.arrays import Array

# A hand's drift, sway and tremor: how fast each is, and how far it moves the picture, as a share of its height.
HAND_HZ, HAND_SHARE = np.array([0.07, 0.19, 0.5, 1.3, 3.1, 7.3]), np.array([10, 7, 3.5, 1.6, 0.6, 0.2]) / 1000
# The share of that in each of the picture's motions: two shifts, a turn, a zoom, and two changes of perspective.
MOTIONS = np.array([1, 1, 1.2, 0.8, 0.8, 0.8])


class Mount(StrEnum):
    FIXED = "fixed"
    ARM = "arm"  # clamped to the table, so that it sways at each flick
    HAND = "hand"


class Shake:
    def __init__(self, mount: Mount, size_px: tuple[int, int], flicks: list[float], rng: np.random.Generator) -> None:
        self.mount, self.size_px, self.flicks = mount, size_px, np.array(flicks)
        self._hz = HAND_HZ * rng.uniform(0.7, 1.4, (len(MOTIONS), len(HAND_HZ)))
        self._phases = rng.uniform(0, tau, self._hz.shape)
        self._sway_hz, self._sway_s = rng.uniform(2, 5), rng.uniform(0.4, 1.0)
        self._sways = rng.normal(0, 0.005, (len(flicks), len(MOTIONS))) * MOTIONS
        width, height = size_px
        self._to_px = np.array([[height, 0, width / 2], [0, height, height / 2], [0, 0, 1]])

    def homography(self, t: float) -> Array:
        """From the steady picture's pixels to the shaken one's."""
        x, y, turn, zoom, tip_x, tip_y = self._motions(t)
        move = np.array([[1 + zoom, -turn, x], [turn, 1 + zoom, y], [tip_x, tip_y, 1]])
        return self._to_px @ move @ np.linalg.inv(self._to_px)

    def moved(self, picture: Array, t: float, shutter_s: float) -> Array:
        height = self.size_px[1]
        if np.abs(self._motions(t)).max() * height < 0.05:
            return picture
        picture = cv2.warpPerspective(picture, self.homography(t), self.size_px, borderMode=cv2.BORDER_REFLECT)
        across, down = np.abs(self._motions(t + shutter_s / 2) - self._motions(t - shutter_s / 2))[:2] * height
        return cv2.blur(picture, (int(across) | 1, int(down) | 1)) if max(across, down) >= 2 else picture

    def _motions(self, t: float) -> Array:
        if self.mount is Mount.HAND:
            return MOTIONS * (np.sin(tau * self._hz * t + self._phases) @ HAND_SHARE)
        if self.mount is Mount.ARM:
            since = np.maximum(t - self.flicks, 0)
            return (np.sin(tau * self._sway_hz * since) * np.exp(-since / self._sway_s)) @ self._sways
        return np.zeros(len(MOTIONS))
