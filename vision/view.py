"""Keeps a board in sight: finds it, follows it through bumps, and finds it again after a cut."""

from collections.abc import Iterator, Sequence
from math import inf

import cv2
import numpy as np

from calibration.camera import Array, Camera
from calibration.find import find_board
from calibration.fit import BoardNotFound, Fit
from calibration.follow import REMEMBERED_MM, Follower, Motion, refit
from calibration.plane import apart_mm
from referee.board import Game
from referee.observed import Calibrated, Gap, Observation
from vision.frame import Frame
from vision.geometry import lengths
from vision.shots.segmenter import ShotSegmenter
from vision.state.board import BoardState
from vision.status import Activity, Status

CHECK_S = 0.8  # between checks of the fit; the watcher asks for more when a frame looks wrong, and before it reads one
ADRIFT_CHECK_S = 0.2  # while the view is lost, or on the move
WOBBLE_MM = 5.0  # a smaller shift neither moves a disc nor misleads the tracker
DRIFT_MM = 2.0  # wobbles are logged once they add up to this
NOTICE_S = 0.15  # a lost view is noticed within this
IDLE_CHECK_S = 2.0  # a slow drift stirs nothing
SEARCH_S = (0.3, 5.0)  # between searches: at first, and after many have failed
NEW_SCENE = 12.0  # the mean change in a thumbnail, in grey levels, that is worth a search at once
OTHER_CAMERA_MM = 250.0
GAP_S = 1.0  # no shot fits in less
BRIEF_S = 0.3  # a break in the frames that the tracker can bridge


class ViewMonitor:
    def __init__(self, game: Game | None, earlier: Sequence[Observation], fit: Fit | None) -> None:
        self._game, self._given, self._earlier = game, fit, earlier
        last = next((entry for entry in reversed(earlier) if isinstance(entry, Calibrated)), None)
        self._remembered = Fit(last.board, Camera.from_numbers(last.camera)) if last else None
        self._watcher: ShotSegmenter | None = None
        self._follower: Follower | None = None
        self._checked_t = self._good_t = self._searched_t = self._wobbled_t = -inf
        self._logged: Camera | None = None
        self._lost = True
        self._motion: Motion | None = None
        self._search_s, self._thumbnail = SEARCH_S[0], np.zeros(0)
        self._failure = BoardNotFound("There is no picture to find a board in.")

    @property
    def status(self) -> Status:
        if self._watcher is None or self._lost:
            return Status(Activity.SEARCHING)
        return Status(self._watcher.activity, self._watcher.fit.advice)

    def see(self, frame: Frame) -> Iterator[Observation]:
        if self._watcher and self._follower:
            busy = self._watcher.stirred_t > self._checked_t
            adrift = self._lost or frame.t - self._wobbled_t < CHECK_S
            due_s = ADRIFT_CHECK_S if adrift else CHECK_S if busy else IDLE_CHECK_S
            if frame.t - self._checked_t >= due_s or frame.size_px != self._watcher.fit.camera.size_px:
                self._steady(frame)
                yield from self._heed(frame)
        if self._lost and self._search_is_due(frame):
            yield from self._search(frame)
        if self._watcher and not self._lost:
            yield from self._watcher.see(frame)
            yield from self._heed(frame)

    def skip(self, gap: Gap) -> Iterator[Observation]:
        if self._watcher and not self._lost and gap.end_t - gap.t > BRIEF_S:
            yield from self._watcher.interrupt(gap.t)
        yield gap

    def finish(self) -> Iterator[Observation]:
        if self._watcher is None:
            raise self._failure
        if not self._lost:
            yield from self._watcher.interrupt(inf)

    def _steady(self, frame: Frame) -> bool:
        """Check the fit against a frame; `_heed` acts on the answer."""
        if self._follower and frame.t > self._checked_t:
            resized = frame.size_px != self._follower.fit.camera.size_px
            self._checked_t, self._motion = frame.t, Motion.LOST if resized else self._follower.check(frame.grey())
            fit, watcher = self._follower.fit, self._watcher
            if self._motion is Motion.MOVED and watcher and apart_mm(watcher.fit.camera, fit.camera) < WOBBLE_MM:
                self._motion, self._wobbled_t = Motion.STEADY, frame.t
                watcher.nudge(fit)
        return self._motion in (Motion.STEADY, None)

    def _heed(self, frame: Frame) -> Iterator[Observation]:
        t = frame.t
        motion, self._motion = self._motion, None
        if motion is None or self._watcher is None or self._follower is None:
            return
        if motion is not Motion.LOST:
            yield from self._found(t)
            if motion is Motion.STEADY and self._logged and apart_mm(self._logged, self._watcher.fit.camera) > DRIFT_MM:
                yield self._calibrated(self._watcher, t)
            if motion is Motion.MOVED:
                yield from self._take(self._follower.fit, frame, _near(self._watcher.fit, self._follower.fit))
        elif not self._lost:
            self._lost, self._searched_t, self._search_s = True, t - SEARCH_S[0], SEARCH_S[0]
            self._good_t = max(self._good_t, t - NOTICE_S)
            yield from self._watcher.interrupt(self._good_t)

    def _found(self, t: float) -> Iterator[Observation]:
        if self._lost and self._watcher and t - self._good_t > GAP_S:
            yield Gap(round(self._good_t, 3), round(t, 3), "The board was out of view.")
        self._lost, self._good_t = False, t

    def _search_is_due(self, frame: Frame) -> bool:
        waited_s = frame.t - self._searched_t
        if waited_s < SEARCH_S[0]:
            return False
        return waited_s >= self._search_s or np.abs(_thumbnail(frame) - self._thumbnail).mean() > NEW_SCENE

    def _search(self, frame: Frame) -> Iterator[Observation]:
        self._searched_t, self._thumbnail = frame.t, _thumbnail(frame)
        self._search_s = min(1.5 * self._search_s, SEARCH_S[1])
        picture, last = frame.colour(), self._watcher.fit if self._watcher else self._remembered
        if self._game and last and last.board.game is not self._game:
            last = None
        same = None if self._given or last is None else refit(last, picture)
        try:
            fit = self._given or same or find_board(picture, last.board.game if self._watcher and last else self._game)
        except BoardNotFound as failure:
            self._failure = failure
            return
        # Both boards look the same after a quarter turn, so only a camera that has hardly moved keeps the axes.
        same_axes = last is not None and (fit is same or fit is self._given) and _near(last, fit)
        self._given, self._follower, self._checked_t = None, Follower(fit, picture), frame.t
        yield from self._found(frame.t)
        yield from self._take(fit, frame, same_axes)

    def _take(self, fit: Fit, frame: Frame, same_axes: bool) -> Iterator[Observation]:
        """Go on through a new fit: with the same watcher if the seats are where they were."""
        watcher = self._watcher
        if not (watcher and same_axes and watcher.aim(fit, frame)):
            yield from watcher.interrupt(frame.t - NOTICE_S) if watcher else ()
            table = watcher.table if watcher else BoardState.resumed(fit.board, self._earlier)
            same_axes = not watcher and (same_axes or not self._remembered)
            if not same_axes:
                table.forget_places()
            self._watcher = watcher = ShotSegmenter(fit, frame, table, self._steady)
        yield self._calibrated(watcher, frame.t, new_view=not same_axes)

    def _calibrated(self, watcher: ShotSegmenter, t: float, new_view: bool = False) -> Calibrated:
        self._logged = watcher.fit.camera
        return Calibrated(round(t, 3), watcher.fit.board, self._logged.numbers(), new_view)


def _near(one: Fit, other: Fit) -> bool:
    """Whether two fits may be of one camera, bumped or zoomed, and not of two."""
    moved_mm = lengths(one.camera.position_mm[:2] - other.camera.position_mm[:2])
    resized = one.camera.size_px != other.camera.size_px
    return bool(moved_mm < OTHER_CAMERA_MM) and (resized or apart_mm(one.camera, other.camera) < REMEMBERED_MM)


def _thumbnail(frame: Frame) -> Array:
    return cv2.resize(frame.grey(), (32, 18), interpolation=cv2.INTER_LINEAR).astype(np.float32)
