"""Registers each frame to the one in which the board was fitted, so that a camera that sways moves nothing.

The surface is a plane, so its move in the picture is a homography. That is fitted to stations on the surface's own
edges: short profiles across a line, a peg or the grain, which are found again by correlation, whatever the light.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.arrays import Array
from calibration.fit import Fit
from calibration.straighten import Box, Straightener
from vision.detection.inputs import beyond_edge_mm
from vision.frame import Frame
from vision.geometry import lengths

CELL_MM, BIN_CELLS = 2.0, 20  # stations are picked on this grid, at most two in each bin
STATIONS = 90  # of each kind: those that show a shift, and those that show a turn
STEP_MM = 1.3  # between the samples of a profile, but at least a pixel
HALF, REACH = 6, 7  # steps: of a profile, and of the search for it
FAINTEST = 1.5  # grey levels, as a profile's standard deviation
ALIKE = 0.85  # the correlation at which a station is recognised
LEAST_SHARE = 0.25  # of the stations, which arms and a head leave in view
STILL_STEPS = 0.2  # a shift that noise could feign
JUMP_SHARE, OUTER_MM = 0.12, 130.0  # of the stations beyond this from the centre, in three quarters of the board
MOST_ASTIR = 0.15  # of the stations, shadows and noise may seem to shift this share
SPREAD_STEPS = 3.0  # how far the picture is expected to move between two frames

_ROWS = np.array([-1.5, 0, 1.5])  # steps along the edge, which are averaged
_SMOOTH = cv2.getGaussianKernel(5, 1, cv2.CV_32F)  # so that a change of focus leaves a profile much the same
_TREND = np.linalg.qr(np.vander(np.arange(2 * HALF + 1, dtype=np.float32), 2))[0]
_DETREND = np.eye(2 * HALF + 1, dtype=np.float32) - _TREND @ _TREND.T  # the light sets a profile's level and slope


@dataclass(frozen=True, eq=False)
class RegisteredFrame:
    """A frame, as it would look if nothing had moved since the board was fitted."""

    frame: Frame
    homography: Array  # from the pixels of that picture to those of this one

    @property
    def t(self) -> float:
        return self.frame.t

    @property
    def size_px(self) -> tuple[int, int]:
        return self.frame.size_px

    def grey(self) -> Array:
        grey = self.frame.grey()
        scale = np.diag([grey.shape[1] / self.size_px[0], grey.shape[0] / self.size_px[1], 1])
        return _warped(grey, scale @ self.homography @ np.linalg.inv(scale), (grey.shape[1], grey.shape[0]))

    def colour(self, box: Box | None = None, shrink: int = 1) -> Array:
        left, top, right, bottom = box or (0, 0, *self.size_px)
        corner = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
        part = _warped(self.frame.colour(), self.homography @ corner, (right - left, bottom - top))
        return cv2.resize(part, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)

    def straightened(self, grid: Straightener) -> Array:
        return self.frame.straightened(grid.warped(self.homography))


def _warped(picture: Array, homography: Array, size: tuple[int, int]) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(picture, homography, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


class Registration:
    """Every frame is compared with the first, so no error builds up."""

    def __init__(self, fit: Fit, frame: Frame) -> None:
        self.homography: Array | None = None  # none while the picture has never moved
        self.moved_t = -np.inf  # when that last changed
        self.jumped = False  # all round the board at once, the last frame lost stations that the one before showed
        self._step_px = max(1.0, STEP_MM / fit.camera.mm_per_px((0, 0))[0], frame.size_px[0] / frame.grey().shape[1])
        self._at_px, self._normals = _stations(fit, frame)
        self._maps: tuple[Array, Array] | None = None
        self._still_maps: tuple[Array, Array] | None = None
        profiles = self._profiles(frame)[:, REACH:-REACH] @ _DETREND
        contrasts = lengths(profiles)
        usable = contrasts > FAINTEST * np.sqrt(profiles.shape[1])
        self._at_px, self._normals, self._maps = self._at_px[usable], self._normals[usable], None
        self._patterns = (profiles[usable] / contrasts[usable, None])[..., None]
        # A small shift adds to a pattern a little of its slope.
        slopes = np.gradient(self._patterns[..., 0], axis=1) @ _DETREND
        slopes -= self._patterns[..., 0] * (slopes[:, None] @ self._patterns)[:, 0]
        self._probes = np.dstack([self._patterns, slopes / (lengths(slopes) ** 2 + 1e-6)[:, None]])

        # A change of the homography is eight numbers, each of which moves the board's rim by about a pixel.
        middle_px = fit.camera.to_px((0, 0))
        reach_px = fit.board.edge_mm / fit.camera.mm_per_px((0, 0))[0]
        self._to_px = np.array([[reach_px, 0, middle_px[0]], [0, reach_px, middle_px[1]], [0, 0, 1]])
        (x, y), (across_x, across_y) = ((self._at_px - middle_px) / reach_px).T, self._normals.T
        outward = across_x * x + across_y * y
        moves = (
            across_x * x,
            across_x * y,
            across_x,
            across_y * x,
            across_y * y,
            across_y,
            -outward * x,
            -outward * y,
        )
        self._slopes = np.column_stack(moves)
        # Discs gather in the middle, so only the stations round it tell of a cut.
        quarters = (2 * (x > 0) + (y > 0) == np.arange(4)[:, None]) & (
            lengths(fit.camera.to_mm(self._at_px)) > OUTER_MM
        )
        self._quarters = quarters / np.maximum(quarters.sum(axis=1, keepdims=True), 1)
        self._found, self._can_follow = np.ones(len(x), bool), len(x) >= len(moves)

    def registered(self, frame: Frame) -> Frame:
        return frame if self.homography is None else RegisteredFrame(frame, self.homography)

    def restart_from(self, homography: Array) -> None:
        self.homography, self._maps, self._still_maps = homography, None, None

    def is_unchanged(self, frame: Frame) -> bool:
        """Whether a frame shows the board just where it was, with no jump. If not, nothing is changed."""
        were_found = self._found
        if self._can_follow and self._is_still(frame) and not self._has_jumped(were_found):
            return True
        self._found = were_found
        return False

    def follow(self, frame: Frame) -> bool:
        """Bring the homography up to date. False if the board isn't near where it was, and then nothing is changed."""
        if not self._can_follow:
            return False
        were_found, followed = self._found, self._follow(frame)
        self.jumped = self._has_jumped(were_found)
        return followed

    def _has_jumped(self, were_found: Array) -> bool:
        return bool((self._quarters @ (were_found & ~self._found) > JUMP_SHARE).sum() > 2)

    def _follow(self, frame: Frame) -> bool:
        if self._is_still(frame):
            return True
        offsets, found = self._offsets(frame)
        if found.mean() < LEAST_SHARE:
            return False
        change, agreeing = self._fitted(offsets[found], self._slopes[found])
        if agreeing < LEAST_SHARE * len(found):
            return False
        if np.abs(self._slopes @ change).max() > 2 * STILL_STEPS:
            step = np.eye(3) + np.append(change, 0).reshape(3, 3) * self._step_px / self._to_px[0, 0]
            last = np.eye(3) if self.homography is None else self.homography
            self.restart_from(last @ self._to_px @ step @ np.linalg.inv(self._to_px))
            self.moved_t = frame.t
        self._found = found
        return True

    def _is_still(self, frame: Frame) -> bool:
        """A quick test, with no search: most stations look as they did, and hardly any of those has shifted."""
        if self._still_maps is None:
            self._still_maps = self._laid(frame, np.arange(-HALF - 2, HALF + 3)[None])
        rows = cv2.remap(frame.grey(), *self._still_maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        profiles = cv2.filter2D(rows, cv2.CV_32F, _SMOOTH.T)[:, 2:-2] @ _DETREND
        alike, shifts = (profiles[:, None] @ self._probes)[:, 0].T
        found = alike > ALIKE * lengths(profiles)
        self._found = found
        shifted = found & (np.abs(shifts) > 2 * STILL_STEPS * alike)
        return bool(found.mean() > 2 * LEAST_SHARE and shifted.sum() < MOST_ASTIR * found.sum())

    def _offsets(self, frame: Frame) -> tuple[Array, Array]:
        """How many steps each station has moved across its edge, and whether it was found at all."""
        windows = sliding_window_view(self._profiles(frame), 2 * HALF + 1, axis=1).reshape(-1, 2 * HALF + 1) @ _DETREND
        windows = windows.reshape(len(self._patterns), -1, 2 * HALF + 1)
        alike = (windows @ self._patterns)[..., 0] / (lengths(windows) + 1e-3)
        best = alike[:, 1:-1].argmax(axis=1) + 1
        before, peak, after = np.take_along_axis(alike, best[:, None] + (-1, 0, 1), axis=1).T
        offsets = best - REACH + (after - before) / (2 * (2 * peak - before - after) + 1e-6)
        return offsets, (peak > ALIKE) & (peak >= np.maximum(before, after))

    @staticmethod
    def _fitted(offsets: Array, slopes: Array) -> tuple[Array, int]:
        """The change that most stations bear out, by reweighted least squares, and how many do."""
        change: Array = np.zeros(slopes.shape[1])
        prior = np.eye(len(change)) / SPREAD_STEPS**2
        for slack in (REACH, REACH / 3, 1, 0.5):
            weighted = slopes.T / (1 + ((offsets - slopes @ change) / slack) ** 2) ** 2 / (2 * STILL_STEPS) ** 2
            change = np.linalg.solve(weighted @ slopes + prior, weighted @ offsets)
        return change, int((np.abs(offsets - slopes @ change) < 1).sum())

    def _profiles(self, frame: Frame) -> Array:
        """The brightness across each station, as far as the search reaches: (stations, steps)."""
        if self._maps is None:
            self._maps = self._laid(frame, np.arange(-HALF - REACH, HALF + REACH + 1) + 1j * _ROWS[:, None])
        rows = cv2.remap(frame.grey(), *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return cv2.filter2D(rows.reshape(len(rows), len(_ROWS), -1).mean(axis=1, dtype=np.float32), -1, _SMOOTH.T)

    def _laid(self, frame: Frame, steps: Array) -> tuple[Array, Array]:
        """Maps that sample a frame's grey picture round each station. Real steps cross its edge; others follow it."""
        places = self._at_px @ (1, 1j) + self._step_px * (self._normals @ (1, 1j)) * steps.reshape(-1, 1)
        scale_y, scale_x = np.divide(frame.grey().shape, frame.size_px[::-1])
        to_grey = np.array([[scale_x, 0, (scale_x - 1) / 2], [0, scale_y, (scale_y - 1) / 2], [0, 0, 1]])
        to_grey = to_grey if self.homography is None else to_grey @ self.homography
        places_px = cv2.perspectiveTransform(cv2.merge([places.T.real, places.T.imag]).astype(np.float32), to_grey)
        return cv2.convertMaps(places_px, np.empty(0), cv2.CV_16SC2)


def _stations(fit: Fit, frame: Frame) -> tuple[Array, Array]:
    """The pixels of the surface's plainest edges, spread over it, and the direction across each."""
    grid = Straightener(fit.camera, fit.board.edge_mm + 2 * CELL_MM, CELL_MM)
    view = cv2.GaussianBlur(cv2.cvtColor(frame.straightened(grid), cv2.COLOR_BGR2GRAY).astype(np.float32), (5, 5), 1)
    slope = cv2.Sobel(view, -1, 1, 0) + 1j * cv2.Sobel(view, -1, 0, 1)
    places = np.ascontiguousarray(grid.grid_mm).view(complex)[..., 0]
    inside = cv2.erode(grid.in_picture.view(np.uint8), np.ones((9, 9), np.uint8))
    polar = slope * places.conj() / np.abs(places) * inside * (beyond_edge_mm(fit.board, grid.grid_mm) < CELL_MM)
    side = grid.cells // BIN_CELLS * BIN_CELLS
    first = (grid.cells - side) // 2
    bins = np.arange(view.size).reshape(view.shape)[first : first + side, first : first + side]
    bins = bins.reshape(side // BIN_CELLS, BIN_CELLS, -1, BIN_CELLS).swapaxes(1, 2).reshape(-1, BIN_CELLS**2)
    picked = []
    for strength in (np.abs(polar.real), np.abs(polar.imag) - np.abs(polar.real) / 2):
        best = np.take_along_axis(bins, strength.take(bins).argmax(axis=1)[:, None], axis=1)[:, 0]
        picked += best[np.argsort(-strength.take(best))[:STATIONS]].tolist()
    at_mm, along = grid.grid_mm.reshape(-1, 2)[picked], 1j * np.exp(1j * np.angle(slope.take(picked)))
    at_px = fit.camera.to_px(at_mm)
    along_px = fit.camera.to_px(at_mm + np.column_stack([along.real, along.imag])) - at_px
    return at_px, along_px[:, ::-1] * (-1, 1) / lengths(along_px)[:, None]
