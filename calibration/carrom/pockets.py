"""Finds the four pockets, round or cut as quarter circles, near where a plane expects them."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.carrom.corners import Corners
from calibration.picture import Picture
from calibration.plane import View, directions

ROUND_MM = (19.0, 21.5, 24.0, 27.0, 30.0, 34.0, 38.0)
QUARTER_MM = (49.0, 54.0, 59.0, 64.0, 70.0)
ROUND_ARC, QUARTER_ARC = np.radians(85), np.radians(37)  # each way from the diagonal: the rim that faces the board
QUARTER_DOUBT = 0.78  # so short an arc fits other things too
QUARTER_MIDDLE = 0.42  # of its radius: from each side to the middle of a quarter circle
RIM_POINTS = 13
RIM_MM = 2.8  # colours are compared this far inside and outside the rim
SHADE_SHARE = 0.5  # of a change in brightness alone, which is discounted
PLAIN_CONTRAST = 18.0  # grey levels; a pocket that differs from the surface by this much scores a half


@dataclass(frozen=True)
class Pockets:
    """Four circles. Those of quarter-circle pockets have their centres in the frame's corners."""

    centres_px: Array
    radius_mm: float
    quarter: bool
    proof: Array  # for each, from 0 to 1, how plain its rim is
    in_view: Array  # and the share of its rim that is in the picture

    def centre_mm(self, view: View) -> float:
        """How far along each axis the centres are."""
        return float(np.average(np.abs(view.to_mm(self.centres_px)).mean(axis=1), weights=self.proof**2 + 1e-6))

    def to_frame_mm(self) -> float:
        return 0 if self.quarter else self.radius_mm


def find_pockets(picture: Picture, view: View, span_mm: tuple[float, float], slack_mm: float) -> Pockets:
    """The best four alike pockets with centres between these distances along each axis, give or take the slack."""
    corners = Corners(picture, view, span_mm, slack_mm, QUARTER_MM[-1] + RIM_MM)
    unlike = np.where(corners.in_view, [_unlike_the_surface(each, corners.pad) for each in corners.colours], np.nan)
    options = []
    for radius_mm in ROUND_MM + QUARTER_MM:
        quarter = radius_mm in QUARTER_MM
        rim = directions(1.25 * np.pi + np.linspace(-1, 1, RIM_POINTS) * (QUARTER_ARC if quarter else ROUND_ARC))
        steps = np.array(
            [
                corners.at(unlike, way * (radius_mm - RIM_MM)) - corners.at(unlike, way * (radius_mm + RIM_MM))
                for way in rim
            ]
        )
        shown = np.isfinite(steps).sum(axis=0, dtype=np.uint8)
        rims = np.minimum(2 * np.fmax(steps, 0), 1).sum(axis=0) / (shown + np.float32(1))
        proof, index = corners.best(rims)
        options.append(Pockets(corners.to_px(index), radius_mm, quarter, proof, shown[index] / RIM_POINTS))
    return max(options, key=lambda pockets: pockets.proof.sum() * (QUARTER_DOUBT if pockets.quarter else 1))


def _unlike_the_surface(colours: Array, pad: int) -> Array:
    """From 0 to 1, by colour and by roughness, since a net or a floor may show through. Shade counts for less."""
    surface = np.s_[pad - 10 : pad + 12, pad - 10 : pad + 12]
    change = colours - np.median(colours[surface], axis=(0, 1))
    change = cv2.transform(change, np.eye(3) - SHADE_SHARE / 3)
    three = np.ones((3, 3), np.uint8)
    rough = cv2.erode(cv2.morphologyEx(cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, three), three)
    unlike = np.sqrt(cv2.transform(change**2, np.ones((1, 3)))) + rough
    return unlike**2 / (unlike**2 + (PLAIN_CONTRAST + 1.5 * np.quantile(unlike[surface], 0.4)) ** 2)
