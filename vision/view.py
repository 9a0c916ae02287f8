"""Keeps a board in sight: finds it, follows it through sway and bumps, and finds it again after a cut."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import inf

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.find import find_board
from calibration.fit import BoardNotFound, Fit
from calibration.follow import REMEMBERED_MM, Follower, Motion, refit, shifted
from calibration.plane import Plane, apart_mm, plane_of
from referee.model.board import Game
from referee.model.observed import Calibrated, Gap
from vision.frame import Frame
from vision.geometry import lengths
from vision.motion.registration import Registration
from vision.shots.segmenter import ShotSegmenter
from vision.state.reader import Memory
from vision.status import Activity, Status
from vision.tracking.episode import Episode

Measurement = Episode | Calibrated | Gap

FIXED_CHECK_S = 0.09  # between checks on a camera that stands still; the frames between wait for the next
STEADY_S = 2.0  # for which a camera that was moved must stand still, to count as fixed again
ADRIFT_CHECK_S = 0.2  # between wider searches, while registration fails
REFIT_MM = 40.0  # a homography knows nothing of the lens or of heights, so a larger drift needs a new fit
DRIFT_MM, DRIFT_S = 2.0, 2.0  # a drift is logged once it adds up to this, with the next entry or after this long
SEARCH_S = (0.3, 5.0)  # between searches: at first, and after many have failed
NEW_SCENE = 12.0  # the mean change in a thumbnail, in grey levels, that is worth a search at once
OTHER_CAMERA_MM = 250.0
GAP_S = 1.0  # no shot fits in less
BRIEF_S = 0.3  # a break in the frames that a track can bridge


@dataclass
class _CameraView:
    """One camera's view of the board."""

    segmenter: ShotSegmenter
    follower: Follower
    registration: Registration
    weighed_t: float = 0.0  # when it was last asked whether the camera's move calls for a new fit

    @property
    def is_fixed(self) -> bool:
        return self.weighed_t - self.registration.moved_t > STEADY_S

    @property
    def plane(self) -> Plane:
        """Where the board is in the last frame."""
        plane, homography = plane_of(self.segmenter.fit.camera), self.registration.homography
        return plane if homography is None else Plane(homography @ plane.matrix)

    @property
    def fit(self) -> Fit:
        fit, homography = self.segmenter.fit, self.registration.homography
        return fit if homography is None else replace(fit, camera=shifted(fit.camera, homography))

    def anchor(self, fit: Fit, frame: Frame) -> None:
        self.segmenter.aim(fit)
        self.registration = Registration(fit, frame)


class ViewMonitor:
    def __init__(
        self, game: Game | None, last: Calibrated | None, fit: Fit | None, memory: Memory | None = None
    ) -> None:
        """`last` is used if the picture bears it out. `fit` is a person's calibration, and is trusted."""
        self._game, self._given, self._memory = game, fit, memory
        self._remembered = Fit(last.board, Camera.from_numbers(last.camera)) if last else None
        self._view: _CameraView | None = None
        self._lost = True
        self._waiting: list[Frame] = []
        self._good_t = self._followed_t = self._searched_t = self._logged_t = -inf
        self._logged: Plane | None = None
        self._compared: Array | None = None  # the homography that was last compared with that
        self._search_s, self._thumbnail = SEARCH_S[0], np.zeros(0)
        self._failure = BoardNotFound("There is no picture to find a board in.")

    @property
    def status(self) -> Status:
        if self._view is None or self._lost:
            return Status(Activity.SEARCHING)
        fit = self._view.segmenter.fit
        return Status(self._view.segmenter.activity, (*fit.advice, fit.doubt) if fit.doubt else fit.advice)

    def ask_for_second_opinion(self) -> None:
        """Have the large net read the board, as soon as that holds up no call."""
        if self._view:
            self._view.segmenter.wants_second_opinion = True

    def see(self, frame: Frame) -> Iterator[Measurement]:
        self._waiting.append(frame)
        if not self._fixed_view(frame) or frame.t - self._good_t > FIXED_CHECK_S:
            yield from self._see_waiting()

    def skip(self, gap: Gap) -> Iterator[Measurement]:
        yield from self._see_waiting()
        if self._view and not self._lost and gap.end_t - gap.t > BRIEF_S:
            yield from self._view.segmenter.interrupt()
        yield gap

    def finish(self) -> Iterator[Measurement]:
        yield from self._see_waiting()
        if self._view is None:
            raise self._failure
        yield from self._with_drift(self._view, self._view.segmenter.interrupt())

    def _fixed_view(self, frame: Frame) -> _CameraView | None:
        view = self._view
        fixed = view and not self._lost and view.is_fixed
        return view if view and fixed and frame.size_px == view.segmenter.fit.camera.size_px else None

    def _see_waiting(self) -> Iterator[Measurement]:
        """If the board is in its place in the last of them, it was in all."""
        frames, self._waiting = self._waiting, []
        fixed = self._fixed_view(frames[-1]) if len(frames) > 1 else None
        unchanged = fixed and fixed.registration.is_unchanged(frames[-1])
        for frame in frames:
            if unchanged:
                self._good_t = frame.t
            elif self._view:
                yield from self._track(self._view, frame)
            if self._lost and self._search_is_due(frame):
                yield from self._search(frame)
            if (view := self._view) and self._good_t == frame.t:
                yield from self._with_drift(view, view.segmenter.see(view.registration.registered(frame)))
                if frame.t - self._logged_t > DRIFT_S:
                    yield from self._drift(view, frame.t)

    def _track(self, view: _CameraView, frame: Frame) -> Iterator[Measurement]:
        """Find the board near where it was. A frame in which that fails is not passed on."""
        t, same_size = frame.t, frame.size_px == view.segmenter.fit.camera.size_px
        if same_size and view.registration.follow(frame):
            yield from self._registered(view, frame)
        elif same_size and (t - self._followed_t >= ADRIFT_CHECK_S or self._good_t >= self._followed_t):
            self._followed_t, view.follower.fit = t, view.fit
            motion = view.follower.check(frame.grey())
            if motion is not Motion.LOST:
                yield from self._found(t)
            if motion is Motion.MOVED:
                yield from self._take(view.follower.fit, frame, _near(view.segmenter.fit, view.follower.fit))
        if not self._lost and t - self._good_t > (BRIEF_S if same_size else 0):
            self._lost, self._searched_t, self._search_s = True, t - SEARCH_S[0], SEARCH_S[0]
            yield from view.segmenter.interrupt()

    def _registered(self, view: _CameraView, frame: Frame) -> Iterator[Measurement]:
        yield from self._found(frame.t)
        if view.segmenter.activity is Activity.SHOT:
            return
        view.weighed_t = frame.t
        if view.registration.jumped and not view.segmenter.survives_a_jump(view.registration.registered(frame)):
            yield from self._take(view.fit, frame, same_axes=False)
        elif view.registration.homography is not None and apart_mm(view.segmenter.fit.camera, view.plane) > REFIT_MM:
            view.follower.fit = view.fit
            view.follower.check(frame.grey())
            view.anchor(view.follower.fit, frame)

    def _found(self, t: float) -> Iterator[Measurement]:
        if self._lost and self._view and t - self._good_t > GAP_S:
            yield Gap(round(self._good_t, 3), round(t, 3), "The board was out of view.")
        self._lost, self._good_t = False, t

    def _search_is_due(self, frame: Frame) -> bool:
        waited_s = frame.t - self._searched_t
        if waited_s < SEARCH_S[0] - 1e-6:
            return False
        return waited_s >= self._search_s or np.abs(_thumbnail(frame) - self._thumbnail).mean() > NEW_SCENE

    def _search(self, frame: Frame) -> Iterator[Measurement]:
        self._searched_t, self._thumbnail = frame.t, _thumbnail(frame)
        self._search_s = min(1.5 * self._search_s, SEARCH_S[1])
        picture, last = frame.colour(), self._view.fit if self._view else self._remembered
        if self._game and last and last.board.game is not self._game:
            last = None
        same = None if self._given or last is None else refit(last, picture)
        try:
            fit = self._given or same or find_board(picture, last.board.game if self._view and last else self._game)
        except BoardNotFound as failure:
            self._failure = failure
            return
        # Both boards look the same after a quarter turn, so only a camera that has hardly moved keeps the axes.
        same_axes = last is not None and (fit is same or fit is self._given) and _near(last, fit)
        self._given = None
        yield from self._found(frame.t)
        if self._view:
            self._view.follower = Follower(fit, picture)
        yield from self._take(fit, frame, same_axes)

    def _take(self, fit: Fit, frame: Frame, same_axes: bool) -> Iterator[Measurement]:
        """Go on through a new fit: with the same segmenter if the seats are where they were."""
        if view := self._view:
            if same_axes:
                view.anchor(fit, frame)
            if same_axes and view.segmenter.survives_a_jump(frame):
                view.segmenter.note_a_bump()
                yield self._calibrated(view, frame.t)
                return
            yield from view.segmenter.interrupt()
        same_axes = not view and (same_axes or not self._remembered)
        segmenter = ShotSegmenter(fit, frame, self._memory)
        self._view = _CameraView(segmenter, Follower(fit, frame.colour()), Registration(fit, frame))
        yield self._calibrated(self._view, frame.t, new_view=not same_axes)

    def _with_drift(self, view: _CameraView, episodes: Iterable[Episode]) -> Iterator[Measurement]:
        """The segmenter sees only registered frames, but the log must say where the board is in the picture."""
        for episode in episodes:
            yield from self._drift(view, episode.end.t)
            yield episode

    def _drift(self, view: _CameraView, t: float) -> Iterator[Measurement]:
        homography, was = view.registration.homography, self._compared
        self._compared = homography
        is_new = homography is not None and homography is not was
        if is_new and self._logged and apart_mm(self._logged, view.plane) > DRIFT_MM:
            yield self._calibrated(view, t)

    def _calibrated(self, view: _CameraView, t: float, new_view: bool = False) -> Calibrated:
        self._logged, self._logged_t, fit = view.plane, t, view.fit
        return Calibrated(round(t, 3), fit.board, fit.camera.numbers(), new_view)


def _near(one: Fit, other: Fit) -> bool:
    """Whether two fits may be of one camera, bumped or zoomed, and not of two."""
    moved_mm = lengths(one.camera.position_mm[:2] - other.camera.position_mm[:2])
    resized = one.camera.size_px != other.camera.size_px
    return bool(moved_mm < OTHER_CAMERA_MM) and (
        resized or apart_mm(one.camera, other.camera) < REMEMBERED_MM + REFIT_MM
    )


def _thumbnail(frame: Frame) -> Array:
    return cv2.resize(frame.grey(), (32, 18), interpolation=cv2.INTER_LINEAR).astype(np.float32)
