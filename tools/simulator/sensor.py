"""What the room's light and a webcam do to a clean picture, from frame to frame."""

from math import exp, tau

import cv2
import numpy as np

from calibration.arrays import Array

UNITY = 128  # in an 8-bit picture of gains
SPARE_ROWS = 256  # noise and flicker are made once, too tall, and each frame takes other rows of them
BAND_ROWS, BAND_ROWS_S = 240, 700  # mains flicker under a rolling shutter: a band's height, and how fast it drifts
REACTION_S, REACTION = 0.5, 0.7  # automatic exposure: its lag, and the share of a change that it makes up for


class Sensor:
    def __init__(
        self, size_px: tuple[int, int], noise: float, flicker: float, rng: np.random.Generator, brightness: float = 1.0
    ) -> None:
        """`noise` is a standard deviation in grey levels, and `flicker` a share of the brightness."""
        (self.width, self.height), self.rng = size_px, rng
        tall = (self.height + SPARE_ROWS, self.width)
        grain = noise * rng.standard_normal((*tall, 1), np.float32) + np.full(3, UNITY + 0.5, np.float32)
        self._noise = grain.astype(np.uint8)
        bands = UNITY * (1 + flicker * np.sin(tau * np.arange(tall[0]) / BAND_ROWS))
        self._bands = np.tile(bands.round().astype(np.uint8)[:, None, None], (1, self.width, 3)) if flicker else None
        self._lamp: Array | None = None
        self.is_grey, self._brightness = False, brightness
        self._gain, self._t, self._level = 1.0, 0.0, 0.0

    def switch_lamp(self) -> None:
        """A lamp of another colour, to one side, goes on or off."""
        if self._lamp is not None:
            self._lamp = None
            return
        corners = self.rng.uniform(0.5, 0.95, (2, 2, 1)) * self.rng.permutation([0.85, 1.0, 1.1])
        self._lamp = cv2.resize((UNITY * corners).astype(np.uint8), (self.width, self.height))

    def expose(self, t: float, picture: Array) -> Array:
        if self._lamp is not None:
            picture = cv2.multiply(picture, self._lamp, scale=1 / UNITY)
        if self._bands is not None:
            top = int(t * BAND_ROWS_S) % BAND_ROWS
            picture = cv2.multiply(picture, self._bands[top : top + self.height], scale=1 / UNITY)
        if self.is_grey:
            picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        level = float(np.ascontiguousarray(picture[::16, ::16]).mean())
        self._level = self._level or level
        wanted = (self._level / level) ** REACTION
        self._gain = wanted + (self._gain - wanted) * exp((self._t - t) / REACTION_S)
        self._t, top = t, int(self.rng.integers(SPARE_ROWS))
        return cv2.addWeighted(picture, self._gain * self._brightness, self._noise[top : top + self.height], 1, -UNITY)
