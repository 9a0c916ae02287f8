"""One shot, from its flick until the board that it left has been read."""

from dataclasses import dataclass, replace
from math import dist, hypot, inf

import numpy as np

from calibration.camera import Array
from referee.board import CarromBoard
from referee.observed import Shot
from vision.geometry import distances
from vision.motion.background import Foreground
from vision.play.movers import PASSING_S
from vision.play.outcome import Outcome, came_to_nothing, reconcile
from vision.play.record import record
from vision.play.starts import Launch
from vision.play.tracks import FINGERTIP_MM, JITTER_MM, STILL_MM, Tracker
from vision.scene import BufferedFrame, Scene
from vision.state.observation import BoardObservation

FALSE_START_S = 0.7  # by when a real flick has sent something on its way
STRIDE_MM = 20.0  # frames are skipped while no disc goes this far
STRIDE_S = 0.06  # but not for longer than this
SEEN_BADLY_S = 0.11  # between two frames
REST_S = 0.24  # of stillness, which ends a shot
RETRY_S = 0.3  # between readings of a board that doesn't add up
PATIENCE_S = 1.3  # for a hand to lift from where a disc stopped
LONGEST_S = 7.0
CREEPING_MM_S = 100.0
SLIDING_S = 0.12
SLIDING_STIR = 0.035  # a rim that changes so much in that time is not just being sharpened by the codec


@dataclass(frozen=True)
class Landing:
    moment: BufferedFrame
    reading: BoardObservation
    outcome: Outcome


class Flight:
    def __init__(self, scene: Scene, launch: Launch) -> None:
        self._scene, self._launch = scene, launch
        shot = replace(launch.piece, disc=replace(launch.piece.disc, id=next(scene.table.ids)))
        self._tracker = Tracker(launch.t, shot, scene.table.pieces, scene.seen(launch.aim))
        self._landing: Landing | None = None
        self._sliding_mm = np.zeros((0, 2))
        self._first_read_t, self._read_t, self._cut_t = inf, -inf, inf
        self._needs_a_hit = isinstance(scene.fit.board, CarromBoard) and (launch.unplaced or not launch.aimed)
        self.doubts: list[str] = []
        for moment in scene.since(launch.t):
            self.step(moment)

    @property
    def t(self) -> float:
        return self._tracker.t

    def is_due(self, moment: BufferedFrame) -> bool:
        since_s = moment.t - self.t
        return since_s >= STRIDE_S or since_s * self._tracker.fastest_mm_s >= STRIDE_MM

    def step(self, moment: BufferedFrame) -> None:
        if moment.t - self.t > SEEN_BADLY_S and self.t - self._tracker.moved_t < PASSING_S:
            self.doubts.append("Frames were lost during this shot.")
        self._tracker.step(self._scene.seen(moment))

    def wants_reading(self, t: float) -> bool:
        at_rest = t - self._tracker.moved_t >= REST_S or t - self._launch.t > LONGEST_S or self._sliding
        return at_rest and t - self._read_t >= RETRY_S and self._tracker.under_way

    def read(self, moment: BufferedFrame) -> None:
        """A later reading is believed only if it explains more, or a disc has slid on: hands may be at work by then."""
        reading = self._scene.read(moment, thorough=bool(self._landing and self._landing.outcome.riddles))
        outcome = reconcile(self._scene, self._launch, self._tracker, moment, reading)
        gaps_mm = distances(self._sliding_mm, [each.at_mm for each in reading.sightings])
        slid = (gaps_mm.min(axis=1, initial=inf) > STILL_MM) & ~reading.hides(self._sliding_mm, FINGERTIP_MM)
        self._read_t, self._sliding_mm = moment.t, np.zeros((0, 2))
        if self._landing is None or slid.any():
            self._first_read_t = moment.t
        elif outcome.riddles >= self._landing.outcome.riddles:
            return
        self._landing = Landing(moment, reading, outcome)
        if moment.t - self._launch.t < LONGEST_S:
            self._sliding_mm = self._lost_and_stirring(moment, outcome)

    @property
    def _sliding(self) -> bool:
        return bool(len(self._sliding_mm))

    def _lost_and_stirring(self, moment: BufferedFrame, outcome: Outcome) -> Array:
        """The discs that no track has followed here, and that may be on the move yet."""
        ends = ((track, outcome.after.get(track.piece.disc.id)) for track in self._tracker.tracks)
        lost = [now.disc.at_mm for track, now in ends if now and dist(now.disc.at_mm, track.at_mm) > JITTER_MM]
        places_mm = np.reshape(lost + [each.at_mm for each in outcome.extra], (-1, 2))
        if not len(places_mm):
            return places_mm
        now, then = (self._scene.seen(each) for each in (moment, self._scene.at(moment.t - SLIDING_S)))
        clear = np.minimum(now.from_hands_mm(places_mm), then.from_hands_mm(places_mm)) > FINGERTIP_MM
        return places_mm[clear & (now.stir_since(then, places_mm) > SLIDING_STIR)]

    def is_over(self, t: float) -> bool:
        if self._landing is None:
            begun = self._tracker.struck if self._needs_a_hit else self._tracker.under_way
            return t - self._launch.t > FALSE_START_S and not begun
        if self._sliding:
            return False
        outcome = self._landing.outcome
        if came_to_nothing(self._launch, outcome):
            return True
        patience_s = PATIENCE_S if outcome.hidden else RETRY_S if outcome.riddles else 0
        return self._read_t - self._first_read_t >= patience_s or t - self._first_read_t > 2 * PATIENCE_S

    def jumped(self, seen: Foreground) -> Array:
        """For each disc that had stopped in plain view, whether it is missing from this frame."""
        board = seen.rectifier.fit.board
        stopped = [
            track
            for track in self._tracker.tracks
            if hypot(*track.velocity) < CREEPING_MM_S and not (track.loose and track.way_out(board))
        ]
        missing = distances([track.at_mm for track in stopped], seen.blobs_mm).min(axis=1, initial=inf) > JITTER_MM
        self._cut_t = float(np.median([t.seen_t for t in stopped])) if len(stopped) and missing.all() else inf
        return missing

    def break_off(self, good_t: float) -> None:
        if (self._landing is None or self._sliding) and self._tracker.under_way:
            moment = self._scene.at(min(good_t, self._cut_t, self.t))
            if moment.t - self._tracker.moved_t < PASSING_S:
                self.doubts.append("The picture ended before the discs were seen to stop.")
            self.read(moment)

    def land(self) -> tuple[Shot, Landing] | None:
        """The shot, if it was one. The scene is left as the shot left it."""
        landing = self._landing
        if landing is None or came_to_nothing(self._launch, landing.outcome):
            return None
        if landing.moment.t - self._launch.t > LONGEST_S:
            self.doubts.append("The discs were not seen to stop.")
        shot = record(self._scene, self._launch, landing.outcome, landing.reading)
        discs = tuple(each for each in landing.reading.sightings if each not in landing.outcome.marks)
        self._scene.learn(landing.moment, replace(landing.reading, sightings=discs))
        return replace(shot, doubts=tuple(dict.fromkeys([*shot.doubts, *self.doubts]))), landing
