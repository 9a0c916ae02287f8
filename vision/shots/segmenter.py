"""Cuts the film into episodes at the moments when the board is at rest. It decides only when to look.

The board is read just before any free motion, again when that ends, and after hands have changed it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from vision.detection.inputs import beyond_edge_mm
from vision.frame import Frame
from vision.geometry import distances
from vision.motion.foreground import Foreground
from vision.motion.hands import HandMap
from vision.motion.net import is_free
from vision.motion.sampler import GLANCE_S, Sample, Sampler
from vision.state.reader import BoardReader, Memory
from vision.state.reading import DETECTION, Reading
from vision.status import Activity
from vision.tracking.episode import Episode

PLAIN = 1.5  # the log odds of a blob that is plainly a disc
STILL_MM = 3.5  # a blob that has moved less is where it was
AIM_S = 0.35  # from the aim to the first free motion; a slow disc takes long to get clear of the hand
REST_S = 0.19  # of stillness, which ends a shot
REST_SHARE = 0.1  # of a long motion: a disc that slows evenly goes a hundredth of its way in its last tenth
UNDER_A_HAND_S = 0.6  # for a disc to come out from under a hand
PATIENCE_S = 2.5  # for a hand or a head to lift
MOST_FRAMES = 200  # examined, after which an episode is closed whatever it holds
BLOCKED_SHARE = 0.4  # of the surface
OTHER_VIEW_SHARE = 0.6  # of the discs, or of the surroundings, that must jump for a new fit to be another camera's


@dataclass
class _Motion:
    began_t: float
    due_t: float = -inf  # when it is over, unless something else moves
    slowest_frame_s: float = 0.0  # the longest wait for a new picture: slowed film repeats each many times
    doubts: list[str] = field(default_factory=list)


class ShotSegmenter:
    def __init__(self, fit: Fit, frame: Frame, memory: Memory | None = None) -> None:
        self._sampler = Sampler(fit, frame)
        self._reader = BoardReader(self._sampler, memory)
        self._surface = beyond_edge_mm(fit.board, self._sampler.rectifier.grid.grid_mm[::2, ::2]) < 0
        first = self._sampler.latest
        self._reading = Reading(frame.t, np.zeros(0, DETECTION), HandMap(np.ones_like(self._surface)))
        self._as_read: Foreground | None = None  # the frame of the last full reading
        self._frames = [first.foreground]  # of the episode so far
        self._recent = [first]  # the last samples, at which the episode may yet be cut
        self._motion: _Motion | None = None
        self._changed_t: float | None = None  # since when the board has differed from its reading
        self._uncover_by_t: float | None = None  # when to stop waiting for hands to lift after a shot
        self._frame_t, self._most_discs = frame.t, 0
        self.wants_second_opinion = True

    @property
    def activity(self) -> Activity:
        if self._motion:
            return Activity.SHOT
        return Activity.BLOCKED if self._hidden_share(self._reading.hidden.mask) > BLOCKED_SHARE else Activity.READY

    @property
    def fit(self) -> Fit:
        return self._sampler.rectifier.fit

    def aim(self, fit: Fit) -> None:
        """Frames from now on have the board in another place."""
        self._sampler.aim(replace(fit, board=self.fit.board))

    def survives_a_jump(self, frame: Frame) -> bool:
        """Whether a frame in which the board has jumped is still this camera's.

        A board looks the same from each seat, but its discs and its surroundings don't.
        """
        sample, were_there = self._sampler.examine(frame), _resting(self._frames[-1])
        if len(were_there):
            return bool(sample.foreground.lacks(were_there, self.fit.board.disc_radius_mm).mean() < OTHER_VIEW_SHARE)
        return self._sampler.background.surroundings_changed(sample.look) < OTHER_VIEW_SHARE

    def note_a_bump(self) -> None:
        if self._motion:
            self._motion.doubts.append("The board or the camera was bumped during this shot.")

    def see(self, frame: Frame) -> Iterator[Episode]:
        t, interval_s, self._frame_t = frame.t, frame.t - self._frame_t, frame.t
        if self._as_read is None:
            yield self._cut(self._recent[0], afresh=True)
            return
        if self._motion and interval_s > 1.5 * GLANCE_S and len(_movers(self._frames[-1], self.fit)):
            self._motion.doubts.append("Frames were lost during this shot.")
        samples = self._sampler.see(frame, self._motion is not None)
        if samples is None:
            return
        for sample in samples:
            yield from self._add(sample)
        if self._motion is None:
            yield from self._read_if_due(t)
        elif len(self._frames) > MOST_FRAMES:
            self._motion.doubts.append("The discs were not seen to stop.")
            yield self._end_motion()
        elif t >= self._motion.due_t:
            yield self._end_motion()

    def interrupt(self) -> Iterator[Episode]:
        """The view has ended, for now or for good: make what can be made of what has been seen."""
        if self._motion:
            if len(_movers(self._sampler.latest.foreground, self.fit)):
                self._motion.doubts.append("The picture ended before the discs were seen to stop.")
            yield self._end_motion()
        elif self._as_read and len(self._frames) > 1:
            self._uncover_by_t = None
            yield self._cut(self._sampler.latest, afresh=self._differs(self._frames[-1]))
        self._uncover_by_t = None

    def _add(self, sample: Sample) -> Iterator[Episode]:
        if sample.t <= self._frames[-1].t or (self._motion and sample.said is self._recent[-1].said):
            return
        seen, step_s = sample.foreground, sample.t - self._frames[-1].t
        movers = _movers(seen, self.fit) if sample.said is not self._recent[-1].said else seen.blobs[:0]
        if len(movers) and self._motion is None:
            yield from self._cut_before(sample.t)
            self._motion, self._uncover_by_t = _Motion(sample.t), None
        self._frames.append(seen)
        self._recent = [
            *(each for each in self._recent[:-1] if each.t > sample.t - 3 * AIM_S),
            self._recent[-1],
            sample,
        ]
        if (motion := self._motion) and (len(movers) or self._is_creeping(seen, motion)):
            motion.slowest_frame_s = max(motion.slowest_frame_s, min(step_s, sample.t - motion.began_t))
            at_a_hand = (seen.hands.clear_mm(movers["at_mm"]) < 3 * self.fit.board.disc_radius_mm).any()
            wait_s = max(self._rest_s(motion, sample.t), 1.5 * motion.slowest_frame_s, UNDER_A_HAND_S * at_a_hand)
            motion.due_t = max(motion.due_t, sample.t + wait_s)

    def _rest_s(self, motion: _Motion, t: float) -> float:
        return max(REST_S, REST_SHARE * (t - motion.began_t))

    def _is_creeping(self, seen: Foreground, motion: _Motion) -> bool:
        """Whether a disc has moved a little since a while ago, though too slowly for two frames in a row to show it."""
        then_t = seen.t - self._rest_s(motion, seen.t)
        then = next((each for each in reversed(self._frames) if each.t <= then_t), seen)
        apart_mm = distances(_resting(seen)["at_mm"], _resting(then)["at_mm"]).min(axis=1, initial=inf)
        return bool(((apart_mm > STILL_MM) & (apart_mm < self.fit.board.disc_radius_mm)).any())

    def _cut_before(self, motion_t: float) -> Iterator[Episode]:
        """Close what hands did before a motion. If they changed nothing, more of the aim can go with the motion."""
        if self._uncover_by_t is not None and motion_t < self._uncover_by_t - PATIENCE_S + 2 * UNDER_A_HAND_S:
            return  # it may be the last shot going on
        self._uncover_by_t = None
        earlier = [each for each in self._recent if self._frames[0].t < each.t < motion_t - AIM_S]
        if earlier and self._discs_differ(earlier[-1].foreground):
            yield self._cut(earlier[-1], afresh=True)
        elif earlier:
            yield self._cut(earlier[0], afresh=False)

    def _end_motion(self) -> Episode:
        assert self._motion is not None
        doubts, self._motion = tuple(dict.fromkeys(self._motion.doubts)), None
        episode = self._cut(self._sampler.latest, afresh=True, may_wait=False)
        if self._hidden_share(episode.end.hidden.mask & self._frames[0].hands.mask):
            self._uncover_by_t = episode.end.t + PATIENCE_S
        return replace(episode, in_motion=True, awaits_hands=self._uncover_by_t is not None, doubts=doubts)

    def _read_if_due(self, t: float) -> Iterator[Episode]:
        """Only hindsight shows that a frame was at rest, and not just after a flick; so the one that is read is old."""
        latest, blocked = self._frames[-1], self.activity is Activity.BLOCKED
        hands_share, was_hidden = self._hidden_share(latest.hands.mask), self._reading.hidden.mask
        if self._differs(latest) or blocked != (self._hidden_share(latest.hands.mask | self._unseen) > BLOCKED_SHARE):
            self._changed_t = t if self._changed_t is None else self._changed_t
        else:
            self._changed_t = None
        at_work = hands_share > BLOCKED_SHARE / 10
        changed = self._changed_t is not None and t - self._changed_t > AIM_S + (PATIENCE_S / 2 if at_work else 0.1)
        old = [each for each in self._recent if each.t <= t - AIM_S]
        sample = old[-1] if old else self._recent[0]
        sample = sample.at(max(sample.t, t - AIM_S)) if sample is self._recent[-1] else sample
        if sample.t <= self._frames[0].t:
            return
        still_hidden = self._hidden_share(was_hidden & sample.foreground.hands.mask)
        uncovered = self._uncover_by_t is not None and (t > self._uncover_by_t + AIM_S or not still_hidden)
        asked = self.wants_second_opinion and self._uncover_by_t is None and not at_work
        if changed or uncovered or asked or len(self._frames) > MOST_FRAMES:
            self._uncover_by_t = None if uncovered else self._uncover_by_t
            afresh = changed or asked or not uncovered or self._differs(sample.foreground)
            yield self._cut(sample, afresh, may_wait=self._uncover_by_t is None and not uncovered)

    def _cut(self, sample: Sample, afresh: bool, may_wait: bool = False) -> Episode:
        """End the episode at a sample. Unless it is read `afresh`, the last reading stands.

        `may_wait`: no call is held up if the large net is asked.
        """
        start, end = self._reading, sample.foreground
        if afresh:
            discs = len(_resting(end))
            asks = self._as_read is None or (may_wait and (self.wants_second_opinion or discs > self._most_discs + 4))
            self._reading, sample = self._reader.read(sample, asks)
            end = self._as_read = sample.foreground
            if asks:
                self.wants_second_opinion, self._most_discs = False, len(_resting(end))
            self._most_discs = min(self._most_discs, len(_resting(end)))
        else:
            free = start.detections[start.detections["held"] < 0]
            hidden = HandMap(start.hidden.mask & (end.hands.mask | self._unseen))
            self._reading = replace(
                start, t=end.t, detections=free, hidden=hidden, has_second_opinion=False, is_fresh=False
            )
        frames = [each for each in self._frames if each.t < end.t] or [replace(end, t=end.t - 1e-3)]
        self._frames = [end, *(each for each in self._frames if each.t > end.t)]
        self._changed_t = None
        return Episode(
            self.fit.board, start, [*frames, end], self._reading, awaits_hands=self._uncover_by_t is not None
        )

    def _discs_differ(self, seen: Foreground) -> bool:
        """Whether a disc at rest has come, gone or moved since the last full reading."""
        assert self._as_read is not None
        come = distances(_resting(seen)["at_mm"], self._as_read.blobs["at_mm"]).min(axis=1, initial=inf) > STILL_MM
        let_go = distances(_resting(seen)["at_mm"], _held(self._as_read)["at_mm"]) < STILL_MM
        were_there = _resting(self._as_read)
        in_view = seen.hands.clear_mm(were_there["at_mm"]) > self.fit.board.disc_radius_mm
        return bool(come.any() or let_go.any() or (seen.lacks(were_there, STILL_MM) & in_view).any())

    def _differs(self, seen: Foreground) -> bool:
        """The same, or whether a disc has come to lie off the surface, or has left the hole."""
        assert self._as_read is not None
        sunk = self._as_read.lacks(seen.sunk[seen.sunk["odds"] > PLAIN], self.fit.board.disc_radius_mm, sunk=True)
        emptied = len(seen.holes) == 1 and self._as_read.holes[0] > PLAIN > -PLAIN > seen.holes[0]
        return bool(self._discs_differ(seen) or sunk.any() or (emptied and seen.hands.clear_mm((0, 0)) > 0))

    @property
    def _unseen(self) -> Array:
        return ~self._sampler.rectifier.grid.in_picture[::2, ::2]

    def _hidden_share(self, mask: Array) -> float:
        return np.count_nonzero(mask & self._surface) / np.count_nonzero(self._surface)


def _movers(seen: Foreground, fit: Fit) -> Array:
    """The blobs that are sliding by themselves."""
    blobs = seen.blobs
    return blobs[is_free(blobs) & (blobs["odds"] > 0) & (beyond_edge_mm(fit.board, blobs["at_mm"]) < 0)]


def _resting(seen: Foreground) -> Array:
    blobs = seen.blobs
    return blobs[(blobs["odds"] > PLAIN) & (blobs["moving"] < 0) & (blobs["held"] < -PLAIN)]


def _held(seen: Foreground) -> Array:
    return seen.blobs[seen.blobs["held"] > 0]
