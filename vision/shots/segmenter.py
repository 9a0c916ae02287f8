"""Watches one view of one board: waits for a flick, follows it to rest, and notes what hands change in between."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf

import numpy as np

from calibration.fit import Fit
from referee.board import Colour
from referee.observed import Observation
from vision.frame import Frame
from vision.logbook import Logbook
from vision.play.flight import Flight
from vision.play.launch import find_launch
from vision.play.movers import PASSING_S
from vision.play.vigil import BLOCKED_SHARE, GLANCE_S, Vigil
from vision.scene import BufferedFrame, Scene
from vision.state.board import BoardState, disturbed
from vision.status import Activity

GATHER_S = 0.15  # of motion, before asking whether it began with a flick
OTHER_VIEW_SHARE = 0.6  # of the discs, or of the surroundings, that must jump for a new fit to be another camera's
CROWD = 25  # blobs that are no disc: a board that has moved makes more


class ShotSegmenter:
    def __init__(self, fit: Fit, frame: Frame, table: BoardState, steady: Callable[[Frame], bool]) -> None:
        """`steady` says whether the fit still holds. It is asked before anything is concluded from a frame."""
        self._steady = steady
        self._scene = Scene(fit, frame, table)
        self._vigil, self._bulletin = Vigil(self._scene), Logbook(self._scene)
        self._flight: Flight | None = None

    @property
    def activity(self) -> Activity:
        return Activity.SHOT if self._flight else Activity.BLOCKED if self._vigil.blocked else Activity.READY

    @property
    def stirred_t(self) -> float:
        """When anything last moved."""
        return inf if self._flight else self._vigil.stirred_t

    @property
    def fit(self) -> Fit:
        return self._scene.fit

    @property
    def table(self) -> BoardState:
        return self._scene.table

    def aim(self, fit: Fit, frame: Frame) -> bool:
        """Carry on with the board in another place in the picture. False if this must be another camera's view.

        A board looks the same from each seat, but its discs and its surroundings don't.
        """
        scene = self._scene
        self.nudge(fit)
        self._vigil.start_again(frame.t)
        seen = scene.glance_at(frame)
        jumped = self._flight.jumped(seen) if self._flight else disturbed(self.table.pieces, seen)
        same_view = (jumped.mean() if len(jumped) else scene.background.surroundings_changed(seen)) < OTHER_VIEW_SHARE
        if self._flight and same_view:
            self._flight.doubts.append("The board or the camera was bumped during this shot.")
        return bool(same_view)

    def nudge(self, fit: Fit) -> None:
        """The picture has shifted by too little to be anything but a wobble."""
        self._scene.aim(replace(fit, board=self.fit.board))

    def see(self, frame: Frame) -> Iterator[Observation]:
        moment, vigil = self._scene.add(frame), self._vigil
        if self._flight:
            yield from self._follow(self._flight, moment)
        elif vigil.onset_t is not None:
            if moment.t - vigil.onset_t >= GATHER_S and self._steady(frame):
                yield from self._try_launch(vigil.onset_t)
        elif vigil.is_due(moment):
            if vigil.stirred(moment):
                if self._shaken(moment):
                    return
                vigil.glance(self._scene.seen(moment))
            if vigil.wants_reading(moment.t) and self._steady(frame):
                reading = self._scene.read(moment)
                self._scene.settle(moment, reading)
                vigil.note(moment, reading)
                yield from self._bulletin.board(moment.t)

    def interrupt(self, good_t: float) -> Iterator[Observation]:
        """The view ends at `good_t`, for now or for good: make what can be made of a shot in play."""
        if self._vigil.onset_t is not None and self._vigil.onset_t < good_t:
            yield from self._try_launch(self._vigil.onset_t)
        if self._flight:
            self._flight.break_off(good_t)
            yield from self._land(self._flight)
        self._vigil.start_again(self._scene.recent[-1].t if self._scene.recent else 0)
        self._vigil.onset_t = None

    def _shaken(self, moment: BufferedFrame) -> bool:
        """Whether a frame is full of blobs because the board has moved in it, or is gone."""
        seen = self._scene.seen(moment)
        crowded = (seen.blobs_clear_mm > 0).sum() > len(self.table.pieces) + CROWD
        blocked = np.count_nonzero(seen.hands) > BLOCKED_SHARE * seen.hands.size
        return bool(crowded or blocked) and not self._steady(moment.frame)

    def _try_launch(self, onset_t: float) -> Iterator[Observation]:
        scene, table, self._vigil.onset_t = self._scene, self.table, None
        if launch := find_launch(scene, onset_t - GLANCE_S - PASSING_S):
            scene.settle(launch.aim, launch.reading, launch.lined_up, aiming=True)
            table.pieces = [piece for piece in table.pieces if piece.disc.colour is not Colour.STRIKER]
            yield from self._bulletin.board(launch.aim.t)
            self._flight = Flight(scene, launch)

    def _follow(self, flight: Flight, moment: BufferedFrame) -> Iterator[Observation]:
        if not flight.is_due(moment) or self._shaken(moment):
            return
        flight.step(moment)
        if flight.wants_reading(moment.t) and self._steady(moment.frame):
            flight.read(moment)
        if flight.is_over(moment.t):
            yield from self._land(flight)

    def _land(self, flight: Flight) -> Iterator[Observation]:
        self._flight = None
        if landed := flight.land():
            shot, landing = landed
            self._vigil.note(landing.moment, landing.reading)
            yield from self._bulletin.shot(shot)
        else:
            self._vigil.start_again(flight.t)
