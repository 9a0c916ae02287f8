"""Finds the red circles at the ends of the base lines, which outlast the lines on a worn board."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.carrom.corners import CELL_MM, Corners
from calibration.picture import Picture
from calibration.plane import View, directions

APART_MM = (26.0, 30.0, 34.0, 38.0, 42.0)  # along each axis, between the two circles of a corner
SPOT_MM = 11.0  # the radius of the red, at the least
AROUND_MM = 19.0  # and of a ring that is clear of it
PLAIN_RED = 7.0  # grey levels of red over green; a spot that stands out by this much scores a half


@dataclass(frozen=True)
class Spots:
    corners_px: Array  # where the middle lines of neighbouring bases cross
    apart_mm: float
    proof: Array  # for each corner, from 0 to 1


def find_spots(picture: Picture, view: View, span_mm: tuple[float, float], slack_mm: float) -> Spots:
    """The best four pairs whose bases' middles are between these distances from the centre."""
    corners = Corners(picture, view, span_mm, slack_mm, APART_MM[-1] + AROUND_MM)
    redness = corners.colours[..., 2] - corners.colours[..., 1]
    red = np.array([cv2.GaussianBlur(each, (0, 0), SPOT_MM / CELL_MM / 2) for each in redness])
    ring = np.rint(directions(np.arange(8) * np.pi / 4) * AROUND_MM / CELL_MM).astype(int)
    around = np.sort([np.roll(red, shift, axis=(1, 2)) for shift in ring], axis=0)[-2]
    spots = np.maximum(red - around, 0) * corners.in_view
    spots /= spots + PLAIN_RED
    options = []
    for apart_mm in APART_MM:
        one, other = (corners.at(spots, offset_mm) for offset_mm in -apart_mm * np.eye(2))
        options.append((apart_mm, *corners.best((one + other + 2 * np.minimum(one, other)) / 4)))  # a coin may hide one
    apart_mm, proof, index = max(options, key=lambda option: option[1].sum())
    return Spots(corners.to_px(index), apart_mm, proof)
