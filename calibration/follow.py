"""Keeps a fit true while a video runs, and checks a remembered one."""

from dataclasses import replace
from enum import Enum, auto

import cv2
import numpy as np

from calibration.adjust import LEAST_NOISE_PX, MOVE_SPREAD_MM, adjust_camera, move_camera
from calibration.arrays import Array
from calibration.camera import Camera
from calibration.find import find_near
from calibration.fit import Fit
from calibration.lens import NUDGES, nudged
from calibration.marks import curves
from calibration.patterns import Patterns, Search
from calibration.picture import Picture
from calibration.plane import BOARD_MM, Plane, apart_mm, directions, plane_of, px_per_mm, turned
from calibration.quality import advice_on
from calibration.trace import Comb, Sightings

NEAR = Search(step_mm=1.3, least_px=1.0, half=7, reach=4)
FAR = Search(step_mm=4.0, least_px=3.0, half=8, reach=15)
MOVED_MM = 0.5  # a smaller shift is not worth a new fit
NOISE_STEPS = 0.3  # nor is one that noise could feign
MOST_ASTIR = 0.15  # of the recognised stations, shadows and discs may seem to shift this share
PLAIN_SHARE = 0.4  # of the stations in place, for the board not to be looked for elsewhere
LEAST_SHARE = 0.13  # arms and a leaning head leave more than this, and another view has less by chance
BETTER_SHARE = 0.1  # only a clearly better match displaces the board from where it was
TURNS = np.radians((0, 12, -12, 24, -24, 36, -36))  # a round board can be turned far, and look much the same
REMEMBERED_MM = 60.0  # a board further than this from its remembered place may have its seats elsewhere
SAME_BOARD_MM = 1.5


class Motion(Enum):
    STEADY = auto()
    MOVED = auto()  # the board or the camera: `Follower.fit` is new
    LOST = auto()  # a cut, a title or a covered lens: the fit is kept, in case the view comes back


class Follower:
    """Every frame is compared with the first picture, so no error builds up however often the board is moved."""

    def __init__(self, fit: Fit, picture_bgr: Array) -> None:
        self.fit, self._first_camera = fit, fit.camera
        self._first_grey = cv2.cvtColor(picture_bgr, cv2.COLOR_BGR2GRAY)
        self._curves = curves(fit.board)
        self._sizes_mm = np.array([curve.size_mm for curve in self._curves])
        self._patterns: dict[tuple[Search, tuple[int, int]], Patterns] = {}
        x, y = np.abs(np.concatenate([curve.normals for curve in self._curves])).T
        self._spokes = np.arange(len(x)) >= len(x) - len(self._curves[-1].normals)
        self._headings = ((x > y) & ~self._spokes, (x <= y) & ~self._spokes)

    def check(self, grey: Array) -> Motion:
        """Compare a frame's brightness, at any size, with the fit, and bring the fit up to date."""
        picture, camera = Picture(grey), self.fit.camera
        near = self._patterns_for(picture, NEAR)
        seen = near.sight(picture, camera)
        still = self._agreeing(seen, camera, NOISE_STEPS)
        if self._share(still, near) > PLAIN_SHARE and all(
            still[part].sum() >= (1 - MOST_ASTIR) * seen.weight[part].sum() - 1
            for part in (*self._headings, self._spokes)
        ):
            return Motion.STEADY
        share, moved = self._settled(picture, camera)
        if share < 2 * PLAIN_SHARE and (further := self._further(picture, camera)):
            further_share, further = self._settled(picture, further)
            if further_share > share + BETTER_SHARE:
                share, moved = further_share, further
        if share < LEAST_SHARE:
            return Motion.LOST
        pixel_mm = camera.size_px[0] / picture.size_px[0] / px_per_mm(camera)[1]
        if apart_mm(camera, moved) < max(MOVED_MM, NOISE_STEPS * pixel_mm):
            return Motion.STEADY
        self.fit = replace(self.fit, camera=moved, advice=advice_on(self.fit.board, moved))
        return Motion.MOVED

    def _settled(self, picture: Picture, camera: Camera) -> tuple[float, Camera]:
        """The share of the patterns that bear out the best camera near this one, and that camera."""
        near, start = self._patterns_for(picture, NEAR), camera
        seen = near.sight(picture, camera)
        unmoved = self._share(self._agreeing(seen, camera, NOISE_STEPS), near)
        for _ in range(3):
            if seen.weight.sum() <= LEAST_SHARE * near.usable.sum():
                return 0.0, camera
            camera, before = move_camera(camera, seen, self._sizes_mm, 2), camera
            if apart_mm(before, camera) < 2 * MOVED_MM:
                break
            seen = near.sight(picture, camera)
        share = self._share(self._agreeing(seen, camera, NOISE_STEPS), near)
        # With much of the board hidden, the rest leaves the camera free to wander, to no gain.
        return (share, camera) if share > (1 + BETTER_SHARE) * unmoved else (unmoved, start)

    def _further(self, picture: Picture, camera: Camera) -> Camera | None:
        """Where the board may have gone, if that is beyond a near search."""
        far = self._patterns_for(picture, FAR)
        for slack in (FAR.reach, FAR.reach / 3):
            seen = far.sight(picture, camera)
            if seen.weight.sum() <= 2 * LEAST_SHARE * far.usable.sum():
                return None
            camera = move_camera(camera, seen, self._sizes_mm, slack)
        if self._agreeing(seen, camera, 1).sum() <= 2 * LEAST_SHARE * far.usable.sum():
            return None
        options = [(each, far.sight(picture, each)) for each in (turned(camera, angle) for angle in TURNS)]
        camera, seen = max(options, key=lambda option: option[1].weight.sum() // 3)  # near ties go to the least turn
        return move_camera(camera, seen, self._sizes_mm, FAR.reach / 3)

    def _agreeing(self, seen: Sightings, camera: Camera, within_steps: float) -> Array:
        return (seen.weight > 0) & (np.abs(seen.misses_px(camera, self._sizes_mm)) < within_steps)

    def _share(self, agreeing: Array, patterns: Patterns) -> float:
        """A line that slides along itself stays put, so stations that face each way must have their say."""
        across, down = (agreeing[part].sum() / (patterns.usable[part].sum() + 1) for part in self._headings)
        turn = (agreeing[self._spokes].sum() + 2) / (patterns.usable[self._spokes].sum() + 2)
        return float(min(across, down) * min(1, 0.25 + 1.5 * turn))

    def _patterns_for(self, picture: Picture, search: Search) -> Patterns:
        key = (search, picture.size_px)
        if key not in self._patterns:
            first = Picture(cv2.resize(self._first_grey, picture.size_px, interpolation=cv2.INTER_AREA))
            self._patterns[key] = Patterns(first, self._first_camera, self._curves, search)
        return self._patterns[key]


def shifted(camera: Camera, homography: Array) -> Camera:
    """The camera for a picture in which the board's pixels have moved by a homography."""
    points_mm = BOARD_MM * np.concatenate([radius * directions(np.arange(8) * np.pi / 4) for radius in (0.5, 1)])
    wanted_px = Plane(homography).to_px(camera.to_px(points_mm))
    for _ in range(3):
        here_px = camera.to_px(points_mm)
        slopes = np.array([(nudged(camera, step).to_px(points_mm) - here_px).ravel() for step in np.eye(NUDGES)])
        least_move = np.diag((LEAST_NOISE_PX / MOVE_SPREAD_MM) ** 2)
        camera = nudged(camera, np.linalg.solve(slopes @ slopes.T + least_move, slopes @ (wanted_px - here_px).ravel()))
    return camera


def refit(fit: Fit, picture_bgr: Array) -> Fit | None:
    """A remembered fit, made true to this picture with the same board and axes; or None if that board isn't there."""
    plane = plane_of(fit.camera).zoomed(picture_bgr.shape[1] / fit.camera.size_px[0])
    found = find_near(picture_bgr, fit.board.game, plane, REMEMBERED_MM)
    if found is None:
        return None
    # The board was measured afresh, a little differently: the camera takes up that difference, if it can.
    combs = [Comb(found.camera, curve) for curve in curves(found.board)]
    seen = Sightings.joined(
        [
            comb.curve.sighted(index, comb.at_px, comb.px_per_mm, np.ones(len(comb.at_px)))
            for index, comb in enumerate(combs)
        ]
    )
    sizes_mm = np.array([curve.size_mm for curve in curves(fit.board)])
    camera, _ = adjust_camera(found.camera, seen, sizes_mm, (), 3)
    misses_mm = (np.abs(seen.misses_px(camera, sizes_mm)) / seen.px_per_mm)[seen.curve < 3]  # a ditch's edge is vague
    return replace(found, board=fit.board, camera=camera) if misses_mm.max() < SAME_BOARD_MM else None
