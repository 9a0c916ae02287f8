"""Measures the circles printed on a carrom board. One that can't be seen is put where it usually is."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.camera import Array, Camera
from calibration.picture import Picture
from calibration.plane import directions
from calibration.trace import DIAGONALS
from referee.board import CarromBoard

REACH_MM = 340
PLAIN_LINE = 2.0  # grey levels, along most of a circle
PLAIN_SPOT = 10.0


def with_circles(board: CarromBoard, picture: Picture, camera: Camera, ink: Array) -> CarromBoard:
    """The board with its circles, given its base lines."""
    inner_mm, outer_mm = board.base_lines_mm
    usual = outer_mm / CarromBoard().base_lines_mm[1]
    corner = _corner(picture, camera)
    inked = cv2.morphologyEx(corner @ ink.astype(np.float32), cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8))

    radii_mm = np.arange(55, 125, 0.5)
    lines = np.quantile(_at(inked, radii_mm[:, None, None] * directions(np.linspace(0, np.pi / 4, 20))), 0.25, axis=1)
    plain = np.flatnonzero((lines > max(PLAIN_LINE, lines.max() / 2)) & (lines >= np.roll(lines, 1)))
    outer_circle_mm = radii_mm[plain[-1]] if len(plain) else usual * board.outer_circle_radius_mm

    far_mm, size_mm = (each.ravel() for each in np.meshgrid(np.arange(130.0, 230), np.arange(20.0, 45)))
    rims_mm = far_mm[:, None, None] * DIAGONALS[0] + size_mm[:, None, None] * directions(np.linspace(-1.2, 0.6, 16))
    lines = np.minimum(_at(inked, rims_mm), 10 * PLAIN_LINE).mean(axis=1) * (far_mm - size_mm > outer_circle_mm + 5)
    best = lines.argmax()
    diagonal_mm, radius_mm = usual * np.hypot(*board.diagonal_circles_mm[0]), usual * board.diagonal_circle_radius_mm
    if lines[best] > PLAIN_LINE + 3 * np.median(lines):
        diagonal_mm, radius_mm = far_mm[best], size_mm[best]

    gap_mm = outer_mm - inner_mm
    band = corner[min(round(inner_mm + gap_mm / 2), REACH_MM - 1), : round(inner_mm)]
    unlike = np.linalg.norm(band - np.median(band, axis=0), axis=1)[round(0.75 * inner_mm) :]
    spots = np.convolve(unlike, np.hanning(gap_mm) / np.hanning(gap_mm).sum(), "same")
    half_length_mm = inner_mm - (CarromBoard().base_lines_mm[0] - board.base_half_length_mm)
    if spots.max() > PLAIN_SPOT:
        half_length_mm = round(0.75 * inner_mm) + spots.argmax() + gap_mm / 2
    return replace(
        board,
        base_half_length_mm=float(half_length_mm),
        outer_circle_radius_mm=float(outer_circle_mm),
        diagonal_circles_mm=tuple((x, y) for x, y in (diagonal_mm * DIAGONALS).tolist()),
        diagonal_circle_radius_mm=float(radius_mm),
    )


def _corner(picture: Picture, camera: Camera) -> Array:
    """A quarter of the board, a cell to the millimetre, as the median of its eight likenesses. That has no coins."""
    grid_mm = np.dstack(np.meshgrid(np.arange(REACH_MM), np.arange(REACH_MM)))
    quarters = [picture.on_board(camera, grid_mm * signs, 1.0)[0] for signs in np.sign(DIAGONALS)]
    middle = (sum(quarters) - np.maximum.reduce(quarters) - np.minimum.reduce(quarters)) / 2
    return (middle + middle.transpose(1, 0, 2)) / 2


def _at(cells: Array, points_mm: Array) -> Array:
    places = points_mm.astype(np.float32)
    return cv2.remap(cells, places[..., 0], places[..., 1], cv2.INTER_LINEAR)
