"""Cuts the film into episodes at the moments when the board is at rest. It decides only when to look.

    QUIET ──a disc moves by itself──▶ MOVING ──all is still──▶ QUIET
      ▲                                  └──and a hand hides part of the result──▶ WAITING ──▶ QUIET

The board is read as it was just before any free motion, again when that ends, and after hands have changed it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from math import inf

import cv2
import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.observed import Gap, Observation
from vision.detection.found import LIKELY
from vision.frame import Frame
from vision.geometry import as_points, distances
from vision.logbook import Logbook
from vision.motion.buffer import BufferedFrame
from vision.motion.foreground import Foreground, patch_strength
from vision.motion.gate import MotionGate
from vision.motion.movers import FREE_MM, SAME_PLACE_MM, STILL_MM, movers, unmatched_blobs
from vision.scene import Scene
from vision.shots.analyse import Account, analyse
from vision.shots.changes import HINDSIGHT_S, ChangeWatch
from vision.shots.doubts import RAN_TOGETHER, is_unexplained
from vision.shots.episode import Presence
from vision.shots.hole import HoleWatch
from vision.shots.record import record_shot
from vision.shots.recorder import EpisodeRecorder
from vision.shots.split import Split
from vision.shots.update import settle
from vision.state.board import BoardState
from vision.state.observation import BoardObservation
from vision.status import Activity

GLANCE_S = 0.105  # the longest between looks; the hardest shot takes longer to cross the board
HANDS_GLANCE_S = 0.28  # while nothing changes but at the hands
GATHER_S = 0.1  # of frames after something stirs, which show whether it was a disc
PASSING_S = 0.06  # a blob in motion is somewhere else this long before and after
AIM_S = 0.35  # from the aim to the first free motion; a slow disc takes long to get clear of the hand
STRIDE_MM, STRIDE_S = 20.0, (0.028, 0.06)  # frames are skipped while no disc goes this far, within these bounds
REPEATED = 0.02  # the most by which a frame that is only repeated differs
SEEN_BADLY_S = 0.15  # between two frames
REST_S = 0.24  # of stillness, which ends a shot
CREEPING = 0.035  # a new disc whose patch changes so much in half that time is still sliding
LONGEST_S = 7.0
PATIENCE_S = 2.5  # for a hand or a head to lift from where discs stopped
OTHER_VIEW_SHARE = 0.6  # of the discs, or of the surroundings, that must jump for a new fit to be another camera's

Explain = Callable[[Account, BufferedFrame], None]


@dataclass
class _Motion:
    began_t: float
    moved_t: float
    last: Foreground
    speed_mm_s: float = inf
    doubts: list[str] = field(default_factory=list)
    labs: dict[tuple[float, float], Array] = field(default_factory=dict)  # of the first blobs to move, by their place


@dataclass
class _Rest:
    """The end of a motion, whose account may yet be improved."""

    frame: BufferedFrame
    observation: BoardObservation
    account: Account
    motion: _Motion
    glances: list[BufferedFrame] = field(default_factory=list)
    later: tuple[BufferedFrame, BoardObservation] | None = None


class ShotSegmenter:
    def __init__(self, fit: Fit, frame: Frame, state: BoardState, explain: Explain | None = None) -> None:
        self._scene, self._gate, self._explain = Scene(fit, frame, state), MotionGate(fit), explain
        self._logbook, self._changes = Logbook(self._scene), ChangeWatch(self._scene)
        self._glance = self._scene.foreground(self._scene.unbuffered(frame))
        self._hole = HoleWatch()
        self._recorder = EpisodeRecorder(state, self._glance, self._hole)
        self._motion: _Motion | None = None
        self._rest: _Rest | None = None
        self._stirred_t: float | None = None  # when a disc first seemed to move by itself
        self._hands_moved = False  # since the last glance that was examined
        self._frame_t = self._glanced_t = frame.t

    @property
    def activity(self) -> Activity:
        if self._motion or self._rest:
            return Activity.SHOT
        return Activity.BLOCKED if self._changes.blocked else Activity.READY

    @property
    def fit(self) -> Fit:
        return self._scene.fit

    @property
    def state(self) -> BoardState:
        return self._scene.state

    def aim(self, fit: Fit) -> None:
        """Frames from now on have the board in another place."""
        self._scene.aim(replace(fit, board=self.fit.board))
        self._gate = MotionGate(fit)

    def survives_a_jump(self, frame: Frame) -> bool:
        """Whether a frame in which the board has jumped is still this camera's.

        A board looks the same from each seat, but its discs and its surroundings don't.
        """
        seen, in_play = (
            self._scene.foreground(self._scene.unbuffered(frame)),
            [not each.held for each in self.state.discs],
        )
        were_there = (self._recorder.samples[-1].presence == Presence.PRESENT) & np.array(in_play, bool)
        gone = self._recorder.presence(seen)[were_there] == Presence.ABSENT
        changed = gone.mean() if len(gone) else self._scene.background.surroundings_changed(seen)
        return bool(changed < OTHER_VIEW_SHARE)

    def note_a_bump(self, t: float) -> None:
        if self._motion:
            self._motion.doubts.append("The board or the camera was bumped during this shot.")
        self._changes.expect_change(t)

    def see(self, frame: Frame) -> Iterator[Observation]:
        buffered, interval_s, self._frame_t = self._scene.add(frame), frame.t - self._frame_t, frame.t
        if self._motion:
            if interval_s > SEEN_BADLY_S and frame.t - interval_s - self._motion.moved_t < PASSING_S:
                self._motion.doubts.append("Frames were lost during this shot.")
            self._follow(self._motion, buffered)
            if frame.t - self._motion.moved_t >= REST_S or frame.t - self._motion.began_t > LONGEST_S:
                yield from self._come_to_rest(self._motion, buffered)
        elif self._stirred_t is not None:
            if frame.t - self._stirred_t >= GATHER_S:
                yield from self._look_for_motion(self._stirred_t)
        elif self._scene.background.blank:
            yield from self._close_quiet_episode(buffered)
        elif frame.t + interval_s - self._glanced_t > GLANCE_S:
            yield from self._take_a_glance(buffered)

    def interrupt(self) -> Iterator[Observation]:
        """The view has ended, for now or for good: make what can be made of a shot in play."""
        if self._stirred_t is not None:
            yield from self._look_for_motion(self._stirred_t)
        if motion := self._motion:
            if self._frame_t - motion.moved_t < PASSING_S:
                motion.doubts.append("The picture ended before the discs were seen to stop.")
            self._analyse_motion(motion, self._scene.buffer.latest, self._scene.observe(self._scene.buffer.latest))
        yield from self._close_motion()
        self._changes.expect_change(self._frame_t)

    def _take_a_glance(self, frame: BufferedFrame) -> Iterator[Observation]:
        self._glanced_t = frame.t
        changes_mm = self._gate.changes_mm(frame.frame)
        self._hands_moved |= bool(len(changes_mm))
        only_hands = (self._glance.hands.clear_mm(changes_mm) < FREE_MM).all()
        if self._hands_moved and not (only_hands and frame.t - self._glance.t < HANDS_GLANCE_S):
            self._hands_moved = False
            seen = self._scene.foreground(frame)
            if len(self._movers(seen, self._glance)):
                self._stirred_t = frame.t
            self._glance = seen
            if self._rest:
                self._rest.glances.append(frame)
            else:
                self._changes.note(seen, self._recorder)
        if self._stirred_t is not None:
            return
        if self._rest:
            yield from self._wait(self._rest, frame)
        elif self._changes.wants_reading(frame.t):
            # Only hindsight shows that a frame was at rest, and not just after a flick.
            yield from self._close_quiet_episode(self._scene.buffer.at(frame.t - HINDSIGHT_S))
            self._glance = self._scene.foreground(frame)
            self._changes.note(self._glance, self._recorder)

    def _movers(self, seen: Foreground, other: Foreground) -> Array:
        unmoved = self._recorder.samples[-1].presence != Presence.ABSENT
        return movers(seen, other, unmatched_blobs(seen, self._recorder.places_mm[unmoved], streaks=True))

    def _look_for_motion(self, stirred_t: float) -> Iterator[Observation]:
        """Blobs that are only passing, at two places, are a disc on the move. One alone is noise, or a finger."""
        scene, self._stirred_t = self._scene, None
        passing = []
        for frame in scene.buffer.since(stirred_t - GLANCE_S - 1e-3):
            seen, earlier = (scene.foreground(each) for each in (frame, scene.buffer.at(frame.t - PASSING_S)))
            if len(blobs_mm := self._movers(seen, earlier)):
                passing.append((frame.t, blobs_mm))
                if len(passing) > 1 and distances(passing[0][1], blobs_mm).max() > 2 * STILL_MM:
                    break
        else:
            self._glance = scene.foreground(scene.buffer.latest)
            return
        if self._rest and passing[0][0] < self._rest.frame.t + 2 * REST_S:  # a disc was only passing under an arm
            self._motion, self._rest = replace(self._rest.motion, moved_t=passing[-1][0]), None
        else:
            yield from self._close_motion()
            aim = scene.buffer.at(passing[0][0] - AIM_S)
            if aim.t > self._recorder.start.t + PASSING_S:
                yield from self._close_quiet_episode(aim)
            self._motion = _Motion(passing[0][0], passing[-1][0], self._recorder.start)
        for frame in scene.buffer.since(self._motion.last.t):
            self._follow(self._motion, frame)

    def _follow(self, motion: _Motion, frame: BufferedFrame) -> None:
        since_s = frame.t - motion.last.t
        aiming = frame.t < motion.began_t - AIM_S / 2
        if since_s < np.clip(STRIDE_MM / (1 if aiming else motion.speed_mm_s + 1), *STRIDE_S):
            return
        seen = self._scene.foreground(frame)
        if cv2.norm(seen.smooth, motion.last.smooth, cv2.NORM_INF) < REPEATED:
            return
        self._recorder.add(seen)
        moved_mm = self._movers(seen, motion.last)
        if len(moved_mm):
            motion.moved_t = max(motion.moved_t, frame.t)
            motion.speed_mm_s = distances(moved_mm, motion.last.blobs_mm).min(axis=1, initial=inf).max() / since_s
            if frame.t < motion.began_t + REST_S:
                motion.labs |= {(x, y): seen.lab((x, y)) for x, y in moved_mm[:2].tolist()}
        elif frame.t > motion.moved_t + PASSING_S:
            motion.speed_mm_s = 0
        motion.last = seen

    def _come_to_rest(self, motion: _Motion, frame: BufferedFrame) -> Iterator[Observation]:
        observation = self._scene.observe(frame)
        if frame.t - motion.began_t > LONGEST_S:
            motion.doubts.append("The discs were not seen to stop.")
        elif self._is_creeping(frame, observation):
            motion.moved_t = frame.t
            return
        if not len(self._analyse_motion(motion, frame, observation).awaited_mm):
            yield from self._close_motion()

    def _is_creeping(self, frame: BufferedFrame, observation: BoardObservation) -> bool:
        """A coin of the board's own colour makes no blob, but the finder sees it."""
        now, then = (self._scene.foreground(each) for each in (frame, self._scene.buffer.at(frame.t - REST_S / 2)))
        places_mm = as_points([each.at_mm for each in observation.sightings if each.score > LIKELY])
        new = (distances(places_mm, self._recorder.places_mm) > SAME_PLACE_MM).all(axis=1)
        clear = np.minimum(now.hands.clear_mm(places_mm), then.hands.clear_mm(places_mm)) > 2 * FREE_MM
        patches = now.patches(places_mm)
        change = patch_strength(patches - then.patches(places_mm))
        return bool((new & clear & (change > np.maximum(CREEPING, patch_strength(patches) / 4))).any())

    def _analyse_motion(self, motion: _Motion, frame: BufferedFrame, observation: BoardObservation) -> Account:
        account = analyse(self._recorder.episode(observation, in_motion=True))
        self._motion, self._rest, self._glance = None, _Rest(frame, observation, account, motion), observation.seen
        return account

    def _wait(self, rest: _Rest, frame: BufferedFrame) -> Iterator[Observation]:
        out_of_time, last_t = frame.t - rest.frame.t > PATIENCE_S, rest.later[0].t if rest.later else rest.frame.t
        uncovered = (self._glance.hands.clear_mm(rest.account.awaited_mm) > FREE_MM).all()
        if out_of_time or (uncovered and frame.t - last_t >= REST_S):
            rest.later = frame, self._scene.observe(frame)
            rest.account = analyse(self._recorder.completed(rest.account.episode, rest.observation, rest.later[1]))
        if out_of_time or not len(rest.account.awaited_mm):
            yield from self._close_motion()

    def _close_motion(self) -> Iterator[Observation]:
        rest, self._rest = self._rest, None
        if rest is None:
            return
        yield from self._close(rest.account, rest.frame, rest.observation, rest.motion)
        if rest.later:
            self._scene.remember_looks(*rest.later)
            self._recorder = EpisodeRecorder(self.state, self._recorder.start, self._hole)
        for frame in rest.glances:
            frame.foreground = None
            self._changes.note(self._scene.foreground(frame), self._recorder)

    def _close_quiet_episode(self, frame: BufferedFrame) -> Iterator[Observation]:
        yield from self._logbook.camera_mode(frame.frame)
        observation = self._scene.observe(frame)
        self.state.colours.meet_board(observation.sightings)
        yield from self._close(analyse(self._recorder.episode(observation, in_motion=False)), frame, observation, None)

    def _close(
        self, account: Account, frame: BufferedFrame, observation: BoardObservation, motion: _Motion | None
    ) -> Iterator[Observation]:
        """Log an episode, and begin the next."""
        if motion and (split := Split.of(account)):
            motion.doubts += [RAN_TOGETHER] * split.overlaps
            yield from self._log(analyse(split.first()), frame, observation, motion)
            account = analyse(split.second(self.state.discs))
        yield from self._log(account, frame, observation, motion)
        yield from self._logbook.board(frame.t, self.state.in_play)
        self._scene.learn(frame, observation)
        self._hole.remember(observation)
        self._glance = self._scene.foreground(frame)
        self._recorder = EpisodeRecorder(self.state, self._glance, self._hole)
        self._changes.start_from(observation)

    def _log(
        self, account: Account, frame: BufferedFrame, observation: BoardObservation, motion: _Motion | None
    ) -> Iterator[Observation]:
        episode = account.episode
        if self._explain:
            self._explain(account, frame)
        if (flick := account.flick) and not self._scene.background.blank:
            labs = motion.labs if motion else {}
            own = [labs[x, y] for _, x, y in flick.track.points.tolist() if (x, y) in labs]
            shot = record_shot(self.state, account, flick, own[-1] if own else None)
            doubts = dict.fromkeys([*shot.doubts, *(motion.doubts if motion else ())])
            yield from self._logbook.shot(replace(shot, doubts=tuple(doubts)))
        else:
            if is_unexplained(account) and not self._changes.expected:
                cause = "The board changed, and neither a shot nor a hand was seen to change it."
                yield Gap(round(float(episode.times[0]), 3), round(frame.t, 3), cause)
            settle(self.state, episode, account.tracks, observation.surface_lab)
