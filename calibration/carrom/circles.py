"""Measures the circles printed on a carrom board. One that can't be seen is put where it usually is."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.picture import Picture
from calibration.plane import directions, px_per_mm
from calibration.trace import DIAGONALS
from referee.model.board import CarromBoard

USUAL = CarromBoard()
REACH_MM, KNOT_MM = 320, 8  # places this far apart are projected, and those between interpolated
CURL = (-1.2, 0.6)  # radians: the part of a diagonal circle that is clear of its arrow and its gap
PLAIN_LINE = 2.0  # grey levels, along most of a circle
PLAIN_SPOT = 10.0


def with_circles(board: CarromBoard, picture: Picture, camera: Camera, ink: Array) -> CarromBoard:
    """The board with its circles, given its base lines."""
    corner = _corner(picture, camera)
    inked = cv2.morphologyEx(corner @ ink.astype(np.float32), cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8))
    size = board.base_lines_mm[1] / USUAL.base_lines_mm[1]
    outer_mm = _outer_circle_mm(inked) or size * USUAL.outer_circle_radius_mm
    far_mm, radius_mm = _diagonal_circle_mm(inked, outer_mm) or (
        size * float(np.hypot(*USUAL.diagonal_circles_mm[0])),
        size * USUAL.diagonal_circle_radius_mm,
    )
    return replace(
        board,
        base_half_length_mm=_base_half_length_mm(corner, *board.base_lines_mm),
        outer_circle_radius_mm=outer_mm,
        diagonal_circles_mm=tuple((x, y) for x, y in (far_mm * DIAGONALS).tolist()),
        diagonal_circle_radius_mm=radius_mm,
    )


def _outer_circle_mm(inked: Array) -> float | None:
    """The largest plain circle about the centre."""
    radii_mm = np.arange(55, 125, 0.5)
    lines = np.quantile(_at(inked, radii_mm[:, None, None] * directions(np.linspace(0, np.pi / 4, 20))), 0.25, axis=1)
    plain = np.flatnonzero(
        (lines > max(PLAIN_LINE + 3 * np.median(lines), lines.max() / 2)) & (lines >= np.roll(lines, 1))
    )
    return float(radii_mm[plain[-1]]) if len(plain) else None


def _diagonal_circle_mm(inked: Array, outer_mm: float) -> tuple[float, float] | None:
    """How far from the centre it is, and its radius."""
    far_mm, radii_mm = (each.ravel() for each in np.meshgrid(np.arange(130.0, 230), np.arange(20.0, 45)))
    rims_mm = far_mm[:, None, None] * DIAGONALS[0] + radii_mm[:, None, None] * directions(np.linspace(*CURL, 16))
    lines = np.minimum(_at(inked, rims_mm), 10 * PLAIN_LINE).mean(axis=1) * (far_mm - radii_mm > outer_mm + 5)
    best = lines.argmax()
    return (float(far_mm[best]), float(radii_mm[best])) if lines[best] > PLAIN_LINE + 3 * np.median(lines) else None


def _base_half_length_mm(corner: Array, inner_mm: float, outer_mm: float) -> float:
    """To the far side of the circle that lies between the base lines, and is the same on both sides of its middle."""
    half_gap = max(1, round((outer_mm - inner_mm) / 2))
    usual_mm = inner_mm - (USUAL.base_lines_mm[0] - USUAL.base_half_length_mm)
    middle, reach = min(round(inner_mm) + half_gap, REACH_MM - 4), round(0.8 * half_gap)
    band = corner[middle - 3 : middle + 4].mean(axis=0)
    unlike = np.linalg.norm(band - np.median(band[:middle], axis=0), axis=1)
    centres = np.clip(round(usual_mm) - half_gap + np.arange(-14, 9), reach, REACH_MM - reach - 1)[:, None]
    spots = np.minimum(unlike[centres + np.arange(reach + 1)], unlike[centres - np.arange(reach + 1)]).mean(axis=1)
    if spots.max() < PLAIN_SPOT:
        return usual_mm
    return float(np.average(centres[:, 0], weights=np.maximum(spots - 0.8 * spots.max(), 0)) + half_gap)


def _corner(picture: Picture, camera: Camera) -> Array:
    """A quarter of the board, a cell to the millimetre, as the median of its eight likenesses. That has no coins."""
    knots_mm = np.arange(-KNOT_MM, REACH_MM + KNOT_MM, KNOT_MM) + (KNOT_MM - 1) / 2
    grid_mm = np.dstack(np.meshgrid(knots_mm, knots_mm))
    coarse_px = [camera.to_px(grid_mm * signs).astype(np.float32) for signs in np.sign(DIAGONALS)]
    shrink, inner = picture.shrink_for(px_per_mm(camera)[0]), np.s_[KNOT_MM:-KNOT_MM, KNOT_MM:-KNOT_MM]
    quarters = [picture.sample(cv2.resize(each, None, fx=KNOT_MM, fy=KNOT_MM)[inner], shrink) for each in coarse_px]
    middle = (sum(quarters) - np.maximum.reduce(quarters) - np.minimum.reduce(quarters)) / 2
    return (middle + middle.transpose(1, 0, 2)) / 2


def _at(cells: Array, points_mm: Array) -> Array:
    places = points_mm.astype(np.float32)
    return cv2.remap(cells, places[..., 0], places[..., 1], cv2.INTER_LINEAR)
