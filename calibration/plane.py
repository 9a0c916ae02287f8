"""The board's plane in the picture, before any camera is known."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.camera import Camera

BOARD_MM = 300.0  # about half of either board: the lever over which a turn or a tilt shows
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)


@dataclass(frozen=True, eq=False)
class Plane:
    """A homography from the board to the picture. Any guess has one, and it is quick to fit."""

    matrix: Array

    def to_px(self, points_mm: ArrayLike) -> Array:
        return _mapped(self.matrix, points_mm)

    def to_mm(self, points_px: ArrayLike) -> Array:
        return _mapped(self._inverse, points_px)

    def scaled(self, factor: float) -> "Plane":
        """The same plane, in which what lay at 1 now lies at `factor`."""
        return Plane(self.matrix @ np.diag([1 / factor, 1 / factor, 1]))

    def zoomed(self, factor: float) -> "Plane":
        """The same plane, in a copy of the picture that is `factor` times as large."""
        shift = (factor - 1) / 2
        return Plane(np.array([[factor, 0, shift], [0, factor, shift], [0, 0, 1]]) @ self.matrix)

    def turned(self, angle: float) -> "Plane":
        """The same plane, whose x axis points to where `angle` did."""
        cos, sin = np.cos(angle), np.sin(angle)
        return Plane(self.matrix @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))

    def nudged(self, step: Array) -> "Plane":
        """Each of the eight numbers moves the board's rim by about that many millimetres."""
        change = np.append(step, 0).reshape(3, 3) / BOARD_MM
        change[:2, 2] *= BOARD_MM
        change[2] /= BOARD_MM
        return Plane(self.matrix @ (np.eye(3) + change))

    @cached_property
    def _inverse(self) -> Array:
        return cv2.invert(self.matrix)[1]


View = Plane | Camera


def directions(angles: ArrayLike) -> Array:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def across(vectors: Array) -> Array:
    """The vectors turned clockwise by a right angle."""
    return vectors[..., ::-1] * (-1, 1)


def px_per_mm(view: View) -> tuple[float, float]:
    """The scale at the board's centre: in the sharpest direction, and in the most foreshortened."""
    centre, *ends = view.to_px(np.array([(0, 0), (1e-2, 0), (0, 1e-2)]))
    most, least = np.linalg.svd((np.array(ends) - centre) / 1e-2, compute_uv=False)
    return float(most), float(least)


def square_at(corners_px: Array) -> Plane:
    """The plane in which these corners, clockwise from the top left, are at -1 and 1."""
    return Plane(cv2.getPerspectiveTransform(CORNERS, corners_px.astype(np.float32)))


def plane_of(view: View) -> Plane:
    """The homography that agrees with the view at four points of the board's rim."""
    rim_mm = BOARD_MM * directions(np.arange(4) * np.pi / 2).astype(np.float32)
    return Plane(cv2.getPerspectiveTransform(rim_mm, view.to_px(rim_mm).astype(np.float32)))


def turned(camera: Camera, angle: float) -> Camera:
    """The same camera, over a board whose x axis points to where `angle` did."""
    x, y, z = cv2.Rodrigues(camera.matrix @ cv2.Rodrigues(np.array([0.0, 0.0, angle]))[0])[0].ravel().tolist()
    return replace(camera, rotation=(x, y, z))


def apart_mm(one: View, other: View) -> float:
    """How far the board's rim shifts from one view to the other, at most."""
    rim_mm = BOARD_MM * directions(np.arange(8) * np.pi / 4)
    return float(np.linalg.norm(other.to_mm(one.to_px(rim_mm)) - rim_mm, axis=1).max())


def rightward(plane: Plane) -> float:
    """The angle on the board that runs to the right in the picture."""
    centre, along_x, along_y = plane.to_px([(0, 0), (1, 0), (0, 1)])
    x, y = along_x - centre, along_y - centre
    return float(-np.arctan2(x[1] - y[0], x[0] + y[1]))


def upright(plane: Plane) -> Plane:
    """Of the four equal turns of the board's axes, the one nearest the picture's own."""
    return plane.turned(round(rightward(plane) / (np.pi / 2)) * np.pi / 2)


def _mapped(matrix: Array, points: ArrayLike) -> Array:
    points = np.asarray(points, float)
    return cv2.perspectiveTransform(points.reshape(1, -1, 2), matrix).reshape(points.shape) if points.size else points
