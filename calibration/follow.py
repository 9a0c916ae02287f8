"""Keeps a fit true while a video runs, and checks a remembered one."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.adjust import adjust_camera, move_camera
from calibration.camera import Array, Camera
from calibration.find import find_near
from calibration.fit import Fit
from calibration.marks import curves
from calibration.picture import Picture
from calibration.plane import apart_mm, plane_of, px_per_mm, turned
from calibration.quality import advice_on
from calibration.trace import Comb, Sightings

MOVED_MM = 0.5  # a smaller shift is not worth a new fit
MOVED_STEPS = 0.3  # nor is one that noise could feign
ALIKE = 0.85  # the correlation at which a station is recognised
FAINTEST = 1.2  # grey levels, as a standard deviation: a flatter station can't be recognised
LEAST_SHARE = 0.25  # of the stations; arms and a leaning head leave more than this
TURNS = np.radians((0, 12, -12, 24, -24, 36, -36))  # a round board can be turned far, and look much the same
REMEMBERED_MM = 60.0  # a board further than this from its remembered place may have its seats elsewhere
SAME_BOARD_MM = 1.5


class Motion(Enum):
    STEADY = auto()
    MOVED = auto()  # the board or the camera: `Follower.fit` is new
    LOST = auto()  # a cut, a title or a covered lens: the fit is kept, in case the view comes back


@dataclass(frozen=True)
class Search:
    step_mm: float  # between samples, though never less than a pixel
    half: int  # of a station's pattern, in steps
    reach: int


NEAR = Search(1.3, 7, 4)
FAR = Search(4.0, 8, 15)


class Follower:
    """Remembers how the picture looked across the board's lines, and finds those patterns again in later frames.

    Patterns are compared by correlation, so light doesn't matter, and those under an arm or a disc drop out.
    """

    def __init__(self, fit: Fit, picture_bgr: Array) -> None:
        self.fit, self._first_camera = fit, fit.camera
        self._first_grey = cv2.cvtColor(picture_bgr, cv2.COLOR_BGR2GRAY)
        self._curves = curves(fit.board)
        self._sizes_mm = np.array([curve.size_mm for curve in self._curves])
        self._patterns: dict[tuple[Search, tuple[int, int]], Array] = {}
        self._combs: tuple[Camera, list[Comb]] | None = None

    def check(self, grey: Array) -> Motion:
        """Compare a frame's brightness, at any size, with the fit, and bring the fit up to date."""
        picture, camera = Picture(grey), self.fit.camera
        seen, usable = self._sight(picture, camera, NEAR)
        still = (seen.weight > 0) & (np.abs(seen.misses_px(camera, self._sizes_mm)) < MOVED_STEPS)
        spokes = seen.curve == len(self._curves) - 1
        if all(still[part].sum() >= 0.7 * usable[part].sum() for part in (spokes, ~spokes)) and still.any():
            return Motion.STEADY
        share, moved = self._settled(picture, camera)
        if share < 0.6:
            further = (self._settled(picture, each) for each in self._further(picture, camera))
            # Only a clearly better match may displace the board from where it was.
            share, moved = max([(share, moved), *((more - 0.1, each) for more, each in further)], key=lambda x: x[0])
        if share < LEAST_SHARE / 2:
            return Motion.LOST
        pixel_mm = camera.size_px[0] / picture.size_px[0] / px_per_mm(camera)[1]
        if apart_mm(camera, moved) < max(MOVED_MM, MOVED_STEPS * pixel_mm):
            return Motion.STEADY
        self.fit = replace(self.fit, camera=moved, advice=advice_on(self.fit.board, moved))
        return Motion.MOVED

    def _settled(self, picture: Picture, camera: Camera) -> tuple[float, Camera]:
        """The camera that fits the patterns near this one, and the share of them that bear it out."""
        for _ in range(3):
            seen, usable = self._sight(picture, camera, NEAR)
            if np.count_nonzero(seen.weight) <= LEAST_SHARE / 2 * usable.sum():
                return 0.0, camera
            camera, before = move_camera(camera, seen, self._sizes_mm, 2), camera
            if apart_mm(before, camera) < 2 * MOVED_MM:
                break
        agree = (seen.weight > 0) & (np.abs(seen.misses_px(camera, self._sizes_mm)) < 2 * MOVED_STEPS)
        # A ring that has slid still lies on itself at two places, so every direction must have its say.
        x, y = camera.to_mm(seen.px).T
        headings = (np.arctan2(y, x) / np.pi * 4 + 0.5) % 4 // 1
        spokes = seen.curve == len(self._curves) - 1
        shares = [(agree & part).sum() / max(1, (usable & part).sum()) for part in (headings % 2 == 0, ~spokes)]
        turn_share = (agree[spokes].sum() + 2) / (usable[spokes].sum() + 2)
        return float(min(shares) * (1 + turn_share) / 2 * (agree.sum() > LEAST_SHARE * usable.sum())), camera

    def _further(self, picture: Picture, camera: Camera) -> list[Camera]:
        """Where the board may have gone, if that is beyond a near search."""
        for slack in (FAR.reach, FAR.reach / 3):
            seen, usable = self._sight(picture, camera, FAR)
            if np.count_nonzero(seen.weight) <= LEAST_SHARE * usable.sum():
                return []
            camera = move_camera(camera, seen, self._sizes_mm, slack)
        turns = [turned(camera, angle) for angle in TURNS]
        counts = [self._sight(picture, each, FAR)[0] for each in turns]
        best = int(np.argmax([seen.weight.sum() - index / 2 for index, seen in enumerate(counts)]))
        return [move_camera(turns[best], counts[best], self._sizes_mm, FAR.reach / 3)]

    def _sight(self, picture: Picture, camera: Camera, search: Search) -> tuple[Sightings, Array]:
        """Where each station's pattern is now, and which stations have a pattern."""
        key = (search, picture.size_px)
        if key not in self._patterns:
            first = Picture(cv2.resize(self._first_grey, picture.size_px, interpolation=cv2.INTER_AREA))
            self._patterns[key] = _detrended(self._read(first, self._first_camera, search, 0)[0])
        patterns = self._patterns[key]
        rows, combs, step_px = self._read(picture, camera, search, search.reach)
        windows = _detrended(sliding_window_view(rows, patterns.shape[1], axis=1))
        contrast = np.linalg.norm(patterns, axis=1)
        alike = (windows @ patterns[..., None])[..., 0] / (np.linalg.norm(windows, axis=2) * contrast[:, None] + 1e-3)
        best = alike[:, 1:-1].argmax(axis=1) + 1
        before, peak, after = np.take_along_axis(alike, best[:, None] + (-1, 0, 1), axis=1).T
        offsets = best - search.reach + np.clip((after - before) / (2 * (2 * peak - before - after) + 1e-6), -1, 1)
        usable = contrast > FAINTEST * np.sqrt(patterns.shape[1])
        weight = 1.0 * (usable & (peak > ALIKE) & (peak >= np.maximum(before, after)))
        ends = np.cumsum([len(comb.at_px) for comb in combs])[:-1]
        parts = zip(combs, np.split(offsets, ends), np.split(weight, ends), strict=True)
        sighted = [comb.sighted(index, offset, step_px, trust) for index, (comb, offset, trust) in enumerate(parts)]
        return Sightings.joined(sighted), usable

    def _read(self, picture: Picture, camera: Camera, search: Search, reach: int) -> tuple[Array, list[Comb], float]:
        """The brightness across each station, which is flat for one outside the picture."""
        if self._combs is None or self._combs[0] is not camera:
            self._combs = camera, [Comb(camera, curve) for curve in self._curves]
        combs = self._combs[1]
        scale = np.array(picture.size_px, np.float32) / np.array(camera.size_px, np.float32)
        first_px = max(search.step_mm * px_per_mm(self._first_camera)[0], search.step_mm / NEAR.step_mm / scale[0])
        step_px = first_px * px_per_mm(camera)[0] / px_per_mm(self._first_camera)[0]
        grid = (np.concatenate([comb.grid_px(search.half + reach, step_px, 3) for comb in combs]) + 0.5) * scale - 0.5
        rows = picture.sample(grid, picture.shrink_for(first_px * scale[0])).reshape(-1, 3, grid.shape[1]).mean(axis=1)
        rows = cv2.GaussianBlur(rows, (5, 1), 1)  # so that a change of focus leaves a pattern much the same
        return rows * picture.holds(grid[1::3, search.half + reach])[:, None], combs, step_px


def refit(fit: Fit, picture_bgr: Array) -> Fit | None:
    """A remembered fit, made true to this picture with the same board and axes; or None if that board isn't there."""
    plane = plane_of(fit.camera).zoomed(picture_bgr.shape[1] / fit.camera.size_px[0])
    found = find_near(picture_bgr, fit.board.game, plane, REMEMBERED_MM)
    if found is None:
        return None
    combs = [Comb(found.camera, curve) for curve in curves(found.board)]
    level = [np.zeros(len(comb.at_px)) for comb in combs]
    seen = Sightings.joined(
        [comb.sighted(index, level[index], 1, level[index] + 1) for index, comb in enumerate(combs)]
    )
    sizes_mm = np.array([curve.size_mm for curve in curves(fit.board)])
    camera, _ = adjust_camera(found.camera, seen, sizes_mm, (), 3)
    misses_mm = np.abs(seen.misses_px(camera, sizes_mm)) / seen.px_per_mm
    return replace(found, board=fit.board, camera=camera) if misses_mm[seen.curve < 3].max() < SAME_BOARD_MM else None


def _detrended(rows: Array) -> Array:
    """The rows less their level and slope, which the light sets."""
    basis = np.linalg.qr(np.vander(np.arange(rows.shape[-1], dtype=np.float32), 2))[0].astype(np.float32)
    return rows - rows @ basis @ basis.T
