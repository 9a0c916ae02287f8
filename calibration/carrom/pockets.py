"""Finds the four pockets, round or cut as quarter circles, near where a plane expects them."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Array
from calibration.carrom.quads import CORNERS
from calibration.picture import Picture
from calibration.plane import View, directions

CELL_MM = 2.0
ROUND_MM = (19.0, 21.5, 24.0, 27.0, 30.0, 34.0, 38.0)
QUARTER_MM = (44.0, 50.0, 56.0, 63.0, 70.0)
ROUND_ARC, QUARTER_ARC = np.radians(100), np.radians(37)  # each way from the diagonal: the rim that faces the board
QUARTER_DOUBT = 0.85  # so short an arc fits other things too
QUARTER_MIDDLE = 0.42  # of its radius: from each side to the middle of a quarter circle
RIM_POINTS = 13
RIM_MM = 2.8  # colours are compared this far inside and outside the rim
PLAIN_CONTRAST = 22.0  # grey levels; a pocket that differs from the surface by this much scores a half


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


def find_pockets(picture: Picture, view: View, from_mm: float, to_mm: float, slack_mm: float) -> Pockets:
    """The best four alike pockets with centres between these distances along each axis, give or take the slack."""
    pad = int((QUARTER_MM[-1] + RIM_MM) / CELL_MM) + 1
    count = int((to_mm - from_mm + 2 * slack_mm) / CELL_MM)
    steps_mm = from_mm - slack_mm + np.arange(-pad, count + pad // 2) * CELL_MM
    grid_mm = CORNERS[:, None, None] * np.dstack(np.meshgrid(steps_mm, steps_mm))
    colours, in_view = picture.on_board(view, grid_mm.reshape(-1, len(steps_mm), 2), CELL_MM)
    colours, in_view = colours.reshape(*grid_mm.shape[:3], 3), in_view.reshape(grid_mm.shape[:3])
    surface = np.median(colours[:, pad // 2 : pad + 6, pad // 2 : pad + 6], axis=(1, 2), keepdims=True)
    unlike = np.linalg.norm(colours - surface, axis=-1)
    unlike = np.where(in_view, unlike / (unlike + PLAIN_CONTRAST), np.nan)
    slack = np.ones((2 * int(slack_mm / CELL_MM) + 1,) * 2)
    options = []
    for radius_mm in ROUND_MM + QUARTER_MM:
        quarter = radius_mm in QUARTER_MM
        rim = directions(1.25 * np.pi + np.linspace(-1, 1, RIM_POINTS) * (QUARTER_ARC if quarter else ROUND_ARC))
        rims, shown = _rims(unlike, rim, radius_mm, pad, count)
        together = sum(np.diagonal(cv2.dilate(each, slack)) for each in rims) * (QUARTER_DOUBT if quarter else 1)
        best = np.flatnonzero(together == np.max(together))
        options.append((np.max(together), radius_mm, best[len(best) // 2], rims, shown))
    _, radius_mm, middle, rims, shown = max(options, key=lambda option: option[0])
    near = np.abs(np.arange(count) - middle) <= len(slack) // 2
    rows, columns = np.divmod((rims * np.outer(near, near)).reshape(4, -1).argmax(axis=1), count)
    each = np.arange(4)
    return Pockets(
        view.to_px(grid_mm[each, rows + pad, columns + pad]),
        radius_mm,
        radius_mm in QUARTER_MM,
        rims[each, rows, columns],
        shown[each, rows, columns] / RIM_POINTS,
    )


def _rims(unlike: Array, rim: Array, radius_mm: float, pad: int, count: int) -> tuple[Array, Array]:
    """For a centre at each cell: how much more like the surface it is outside the rim, and how many points show."""
    inner, outer = (
        np.array([unlike[:, y : y + count, x : x + count] for x, y in np.rint(cells).astype(int)])
        for cells in (rim * (radius_mm + side * RIM_MM) / CELL_MM + pad for side in (-1, 1))
    )
    steps = inner - outer
    shown = np.isfinite(steps).sum(axis=0, dtype=np.uint8)
    rims = np.minimum(2 * np.fmax(steps, 0), 1).sum(axis=0) / (shown + np.float32(1))
    return np.array([cv2.GaussianBlur(each, (3, 3), 0.6) for each in rims]), shown
