"""From a video's Y, U and V to the BGR that an ordinary screen would show."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from calibration.arrays import Array

# The weights of red and blue in luma, by the matrix's code in ITU-T H.273. Untagged video is BT.601, as in FFmpeg.
_BT601 = (0.299, 0.114)
_WEIGHTS = {1: (0.2126, 0.0722), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_PQ, _HLG = 16, 18  # the transfer curves' codes there
_WHITE_NITS = 203  # paper white in HDR (ITU-R BT.2408)
_KNEE = 0.6  # of white: brighter light is squeezed rather than clipped, so that a lit board keeps its lines
_SCREEN_GAMMA = 2.4
_BT2020_TO_BT709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])  # BGR


class Coding(NamedTuple):
    """How colours are stored as Y, U and V."""

    matrix_code: int
    full_range: bool

    def from_bgr(self) -> Array:
        """The 3 by 4 matrix for `cv2.transform`."""
        return np.linalg.inv(np.vstack([self.to_bgr(), (0, 0, 0, 1)]))[:3]

    def to_bgr(self) -> Array:
        return _matrix(*_WEIGHTS.get(self.matrix_code, _BT601), self.full_range)


def is_hdr(transfer_code: int) -> bool:
    return transfer_code in (_PQ, _HLG)


def converter(matrix_code: int, full_range: bool, transfer_code: int) -> Callable[[Array], Array]:
    """A function from 8-bit YUV pictures with these tags to 8-bit BGR."""
    matrix = Coding(matrix_code, full_range).to_bgr()
    if not is_hdr(transfer_code):
        return lambda yuv: cv2.transform(yuv, matrix)
    squares = (255**2 * _screen_light(transfer_code) ** (2 / _SCREEN_GAMMA)).astype(np.float32)

    def from_hdr(yuv: Array) -> Array:
        # The squares of the screen's values are near enough to light for mixing primaries, and a root is cheap.
        mixed = cv2.transform(cv2.LUT(cv2.transform(yuv, matrix), squares), _BT2020_TO_BT709)
        return cv2.convertScaleAbs(cv2.sqrt(np.maximum(mixed, 0)))

    return from_hdr


def _matrix(red: float, blue: float, full_range: bool) -> Array:
    green = 1 - red - blue
    u, v = 2 * (1 - blue), 2 * (1 - red)
    mix = np.array([[1, u, 0], [1, -u * blue / green, -v * red / green], [1, 0, v]])
    if not full_range:
        mix *= (255 / 219, 255 / 224, 255 / 224)
    return np.column_stack([mix, -mix @ (0 if full_range else 16, 128, 128)])


def _screen_light(transfer_code: int) -> Array:
    """The light, from 0 to 1, that each of the 256 HDR signal levels gets. The curves are those of ITU-R BT.2100."""
    signal = np.linspace(0, 1, 256)
    if transfer_code == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    else:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    light = nits / _WHITE_NITS
    over = np.maximum(light - _KNEE, 0)
    return light - over + over / (1 + over / (1 - _KNEE))
