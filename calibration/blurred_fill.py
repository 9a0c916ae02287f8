"""Knows a picture that has been made to fit another shape by laying it over a large, blurred copy of itself."""

from typing import NamedTuple

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.plane import BOARD_MM, View, directions, px_per_mm

WORKING_SIDE_PX = 640
SMOOTHING_PX = 9  # of the working picture: across the plain strips between a board's lines
BLURRED = 0.25  # a row or column with less than this share of the detail in the sharp ones
MOST_OUTSIDE = 0.2  # of a true board's rim, which has lines and so lies in the sharp part
LEAST_ENLARGED = 1.2
SAME_PLACE_MM = 80.0  # a blurred board is fitted only roughly


class SharpPart(NamedTuple):
    corner_px: Array  # (2,), its top left
    span_px: Array  # (2,)

    def holds(self, view: View) -> bool:
        """Whether a board that is seen so lies in this part, more or less."""
        rim_px = view.to_px(BOARD_MM * directions(np.linspace(0, 2 * np.pi, 36, endpoint=False))) - self.corner_px
        return bool(((rim_px < 0) | (rim_px > self.span_px)).any(axis=1).mean() <= MOST_OUTSIDE)


def is_enlarged(original: Camera, copy: Camera) -> bool:
    """Whether `copy` shows the board that `original` does, enlarged about the middle of the picture."""
    middle_px = np.array(original.size_px) / 2
    from_centre_mm = [np.hypot(*camera.to_mm(middle_px)) for camera in (original, copy)]
    enlarged = px_per_mm(copy)[0] > LEAST_ENLARGED * px_per_mm(original)[0]
    return bool(enlarged and abs(from_centre_mm[0] - from_centre_mm[1]) < SAME_PLACE_MM)


def sharp_part(picture_bgr: Array) -> SharpPart | None:
    """The band of rows or of columns that has the detail, if both sides of it have next to none."""
    size_px = np.array(picture_bgr.shape[1::-1], float)
    step = max(1, round(size_px.max() / WORKING_SIDE_PX))
    sampled = picture_bgr[::step, ::step]
    detail = cv2.convertScaleAbs(cv2.Laplacian(sampled[..., 1] if sampled.ndim == 3 else sampled, cv2.CV_16S, ksize=1))
    for axis in (1, 0):  # of the picture's points: y, then x
        profile = np.convolve(detail.mean(axis=axis), np.ones(SMOOTHING_PX), "same")
        floor, sharp = np.quantile(profile, (0.1, 0.9))
        middle = len(profile) // 2
        blurred = np.flatnonzero(profile < floor + BLURRED * (sharp - floor))
        before, after = blurred[blurred < middle], blurred[blurred > middle]
        if floor < BLURRED * sharp and len(before) and len(after):
            corner_px, span_px = np.zeros(2), size_px.copy()
            corner_px[axis], span_px[axis] = before[-1] * step, (after[0] - before[-1]) * step
            return SharpPart(corner_px, span_px)
    return None
