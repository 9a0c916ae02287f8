"""Notices, between shots, when hands have changed the board and it wants reading."""

from math import inf

import numpy as np

from vision.detection.inputs import beyond_edge_mm
from vision.geometry import from_starting_line_mm
from vision.motion.foreground import Foreground
from vision.motion.movers import FREE_MM, unmatched_blobs
from vision.scene import STANDING_S, Scene
from vision.shots.episode import Presence
from vision.shots.recorder import EpisodeRecorder
from vision.shots.update import HELD_MM
from vision.state.observation import BoardObservation

HINDSIGHT_S = 0.3  # how old the frame is in which the board is read
CALM_S = HINDSIGHT_S + 0.15  # after a change by hand, before the board is read
READ_AGAIN_S = HINDSIGHT_S + 0.5
MOST_SAMPLES = 150  # after which an episode is closed, whatever it holds
REACHING_MM = 90.0  # inside the edge: a hand there is at work, and it is better to read when it has gone
BLOCKED_SHARE = 0.4  # of the surface


class ChangeWatch:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._inner = beyond_edge_mm(scene.fit.board, scene.grid_mm) < -REACHING_MM
        self._changed_t: float | None = None
        self._read_t = self._stirred_t = self._at_work_t = -inf
        self._hands_share, self._at_work = 0.0, False
        self.expected = False  # the view was lost or has jumped, so a change is no surprise
        self.blocked = False

    def start_from(self, observation: BoardObservation) -> None:
        self._read_t, self._changed_t, self.expected = observation.seen.t, None, False
        self.blocked = bool(observation.hidden_mask[self._scene.background.surface].mean() > BLOCKED_SHARE)

    def expect_change(self, t: float) -> None:
        self._changed_t, self.expected = t, True

    def note(self, seen: Foreground, recorder: EpisodeRecorder) -> None:
        """Add a frame to the episode, and see whether it differs from the episode's start."""
        surface, discs, places_mm = self._scene.background.surface, self._scene.state.discs, recorder.places_mm
        presence, clear_mm = recorder.add(seen).presence, seen.hands.clear_mm(places_mm)
        self._hands_share = np.count_nonzero(seen.hand_mask & surface) / np.count_nonzero(surface)
        self._stirred_t, self._at_work = seen.t, bool((seen.hand_mask & self._inner).any())
        self._at_work_t = seen.t if self._at_work else self._at_work_t

        # What is brought to the starting line, or taken from it, is read with the shot that follows.
        held, unseen = np.reshape([(each.held, not each.disc.seen) for each in discs], (-1, 2)).astype(bool).T
        blobs_mm = unmatched_blobs(seen, places_mm)
        come = seen.changed_since(recorder.start, blobs_mm) & (
            from_starting_line_mm(self._scene.fit.board, blobs_mm) > FREE_MM
        )
        gone, uncovered = (presence == Presence.ABSENT) & ~held, unseen & (clear_mm > HELD_MM)
        let_go = (
            held
            & (presence == Presence.PRESENT)
            & (clear_mm > 2 * HELD_MM)
            & (recorder.start.hands.clear_mm(places_mm) < HELD_MM)
        )
        let_go &= from_starting_line_mm(self._scene.fit.board, places_mm) > FREE_MM
        overdue = self.blocked or self._hands_share > BLOCKED_SHARE or len(recorder.samples) > MOST_SAMPLES
        if come.any() or (gone | uncovered | let_go).any() or overdue or self.expected:
            self._changed_t = seen.t if self._changed_t is None else self._changed_t
        else:
            self._changed_t = None

    def wants_reading(self, t: float) -> bool:
        """After a change has come to rest; or to see whether a hand that never moves is only a change in the light."""
        standing = (
            self._read_t < self._stirred_t < t - STANDING_S
            and self._hands_share > 0
            and t - self._read_t > STANDING_S + READ_AGAIN_S
        )
        if self._changed_t is None:
            return standing
        at_work = (self._at_work or t - self._at_work_t < CALM_S) and self._hands_share < BLOCKED_SHARE
        calm_s, again_s = (STANDING_S, STANDING_S) if at_work else (CALM_S, READ_AGAIN_S)
        return t - self._changed_t >= calm_s and t - self._read_t >= again_s
