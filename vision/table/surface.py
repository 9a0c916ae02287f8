"""A board's empty surface as one camera saw it, and how to tell it from another board's."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.fit import Fit
from calibration.hidden import behind_pegs, behind_rail, outside_picture
from calibration.plane import apart_mm
from vision.detection.inputs import beyond_edge_mm
from vision.geometry import as_points
from vision.motion.top_view import CELL_MM, REACH_MM

SIDE = round(2 * REACH_MM / CELL_MM)
GRID_MM = (np.dstack(np.meshgrid(np.arange(SIDE), np.arange(SIDE))) - (SIDE - 1) / 2) * CELL_MM

GRAIN_MM = (3.0, 10.0)  # finer detail than the first is the camera's noise, and coarser than the second is the light
LIGHT_MM = 30.0  # the light changes little over this distance
VOTE_MM = 24.0  # each patch of about this size has one vote, so that a maker's badge can't outweigh the wood
PRINT_TO_GRAIN = 2.5  # detail that each seat has alike is print, if it is this many times stronger than the grain
LEAST_SHARED = 0.08  # of the grid's cells: the grain that two views must have in common to be compared
SAME_GRAIN = 0.2  # a correlation
SAME_PLACE_MM = 3.0  # a board that has moved less in the picture has not been changed for another
SAME_PRINT = 0.7  # a correlation


@dataclass(frozen=True, eq=False)
class Surface:
    """A look on the motion net's grid, which lies `height_mm` above the board."""

    camera: Camera
    height_mm: float
    look: Array  # (3, SIDE, SIDE), against the surface's usual look
    known: Array  # (SIDE, SIDE): the cells that show the bare playing surface

    @classmethod
    def of(cls, fit: Fit, look: Array, bare: Array) -> "Surface":
        """Pegs and the rail are left out, since another camera sees them elsewhere."""
        return cls(fit.camera, fit.board.disc_height_mm / 2, look.astype(np.float32), bare & flat_in_view(fit))

    def through(self, camera: Camera, height_mm: float, quarter_turns: int) -> "Surface":
        """As another camera would see it, in whose axes the board has turned clockwise by so many quarters."""
        ground_mm = turned(GRID_MM + height_mm * camera.lean(GRID_MM), -quarter_turns).reshape(GRID_MM.shape)
        cells = ((ground_mm - self.height_mm * self.camera.lean(ground_mm)) / CELL_MM + (SIDE - 1) / 2).astype("f4")
        *look, known = (
            cv2.remap(each, cells[..., 0], cells[..., 1], cv2.INTER_LINEAR)
            for each in (*self.look, self.known.astype(np.float32))
        )
        return Surface(camera, height_mm, np.array(look), known > 0.9)

    def within(self, mask: Array) -> "Surface":
        return Surface(self.camera, self.height_mm, self.look, self.known & mask)

    def lit_as(self, other: "Surface") -> "Surface":
        """In the light of another look through the same camera."""
        shared = self.known & other.known
        light = [local_mean(each, shared, LIGHT_MM) for each in other.look - self.look]
        return Surface(self.camera, self.height_mm, self.look + np.array(light), self.known)

    def patched(self, newer: "Surface") -> "Surface":
        """With the known cells of another look, through the same camera, in place of its own."""
        look = np.where(newer.known, newer.look, self.look)
        return Surface(self.camera, self.height_mm, look, self.known | newer.known)

    def likeness(self, seen: "Surface") -> tuple[float, int]:
        """How alike the two are, where 1 is enough to take them for one board; and the quarter turns to `seen`.

        Boards of one make have the same print before every seat, so only the wood's grain and the wear are compared.
        A painted board has none, and is known only while it stays in its place before the camera.
        """
        (own, own_known), (other, other_known) = self._grain, seen._grain
        scores = [
            _correlation(np.rot90(own, -turns), other, np.rot90(own_known, -turns) & other_known) / SAME_GRAIN
            for turns in range(4)
        ]
        if self.camera.size_px == seen.camera.size_px and apart_mm(self.camera, seen.camera) < SAME_PLACE_MM:
            (own, own_known), (other, other_known) = self._detail, seen._detail
            scores[0] = max(scores[0], _correlation(own, other, own_known & other_known) / SAME_PRINT)
        return max(scores), int(np.argmax(scores))

    @cached_property
    def _detail(self) -> tuple[Array, Array]:
        """The brightness at the level of the surface, without the light's changes; and where that is known."""
        flat = self.through(self.camera, 0.0, 0)
        fine, coarse = (local_mean(flat.look[0], flat.known, size_mm) for size_mm in GRAIN_MM)
        return (fine - coarse) * flat.known, flat.known

    @cached_property
    def _grain(self) -> tuple[Array, Array]:
        """The detail that is not the same before every seat, at an even strength; and where that is known."""
        detail, known = self._detail
        seats = sum(np.rot90(known, turns).astype(np.float32) for turns in range(4))
        common = sum(np.rot90(detail, turns) for turns in range(4)) / np.maximum(seats, 1)
        grain, known = detail - common, known & (seats > 1)
        if not known.any():
            return grain, known
        printed = np.abs(common) > PRINT_TO_GRAIN * np.median(np.abs(grain[known]))
        known = known & ~printed
        return grain / np.sqrt(local_mean(grain**2, known, VOTE_MM / 2) + 1e-7), known


def flat_in_view(fit: Fit) -> Array:
    """The cells in which a camera sees the playing surface itself."""
    board, camera = fit.board, fit.camera
    ground_mm = GRID_MM + board.disc_height_mm / 2 * camera.lean(GRID_MM)
    hidden = behind_pegs(board, camera, ground_mm) | behind_rail(board, camera, ground_mm)
    hidden |= outside_picture(camera, ground_mm) | (beyond_edge_mm(board, ground_mm) > -CELL_MM)
    return cv2.dilate(hidden.view(np.uint8), np.ones((3, 3), np.uint8)) == 0


def turned(points_mm: ArrayLike, quarter_turns: int) -> Array:
    """Points, (n, 2), after the board has turned clockwise."""
    return (np.ascontiguousarray(as_points(points_mm)).view(complex) * 1j ** (quarter_turns % 4)).view(float)


def local_mean(values: Array, known: Array, sigma_mm: float) -> Array:
    """The mean of the known cells round each cell; zero where none is near."""
    weights = known.astype(np.float32)
    sums, counts = (cv2.GaussianBlur(each, (0, 0), sigma_mm / CELL_MM) for each in (values * weights, weights))
    return sums / (counts + 1e-4)


def _correlation(one: Array, other: Array, shared: Array) -> float:
    if shared.mean() < LEAST_SHARED:
        return 0.0
    one, other = one[shared], other[shared]
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) + 1e-12))
