"""The watch that is kept between shots: it notices when something starts to move, and when the board wants reading."""

from math import inf

import numpy as np

from vision.detection.inputs import beyond_edge_mm
from vision.motion.background import Foreground
from vision.motion.gate import MotionGate
from vision.play.movers import newcomers, strangers
from vision.scene import STANDING_S, BufferedFrame, Scene
from vision.state.board import disturbed
from vision.state.observation import BoardObservation

GLANCE_S = 0.06  # between looks; the hardest shot takes twice this to cross the board
CALM_S = 0.25  # after a change by hand, before the board is read
READ_AGAIN_S = 0.5
REACHING_MM = 90.0  # inside the edge: a hand there is at work, and it is better to read when it has gone
BLOCKED_SHARE = 0.4  # of the surface


class Vigil:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._stillness = scene, MotionGate(scene.fit)
        self._inner = beyond_edge_mm(scene.fit.board, scene.grid_mm) < -REACHING_MM
        self._last: Foreground | None = None
        self._changed = True
        self.stirred_t = self._moving_t = self._read_t = self._glanced_t = -inf
        self.onset_t: float | None = None  # when a disc was seen to move by itself
        self.blocked = False

    def start_again(self, t: float) -> None:
        """What is known of the board may be out of date."""
        self._stillness, self._changed, self._moving_t = self._stillness.through(self._scene.fit), True, t

    def is_due(self, moment: BufferedFrame) -> bool:
        if due := moment.t - self._glanced_t >= GLANCE_S:
            self._glanced_t = moment.t
        return due

    def stirred(self, moment: BufferedFrame) -> bool:
        if stirred := self._last is not None and self._stillness.stirred(moment.frame):
            self.stirred_t = moment.t
        return stirred

    def glance(self, seen: Foreground) -> None:
        table, earlier = self._scene.table, self._last or seen
        self._last, blobs_mm = seen, strangers(seen, table.places_mm())
        if len(newcomers(seen, earlier, blobs_mm)):
            self.onset_t = self._moving_t = seen.t
        uncovered = (seen.from_hands_mm(table.places_mm()) > 2 * self._scene.fit.board.disc_radius_mm).tolist()
        revealed = any(free and not piece.disc.seen for piece, free in zip(table.pieces, uncovered, strict=True))
        blocking = self.blocked or self._hands_share() > BLOCKED_SHARE
        changed = bool(len(blobs_mm) or disturbed(table.pieces, seen).any() or revealed or blocking)
        if changed and not self._changed:
            self._moving_t = seen.t
        self._changed = changed

    def wants_reading(self, t: float) -> bool:
        """After a change has come to rest; or to see whether a hand that never moves is only a change in the light."""
        standing = self._read_t < self.stirred_t < t - STANDING_S and self._hands_share() > 0
        if self.onset_t is not None or not (self._changed or standing):
            return False
        at_work = self._last and (self._last.hands & self._inner).any() and self._hands_share() < BLOCKED_SHARE
        calm_s, again_s = (STANDING_S, STANDING_S) if at_work else (CALM_S, READ_AGAIN_S)
        return t - self._moving_t >= calm_s and t - self._read_t >= again_s

    def note(self, moment: BufferedFrame, reading: BoardObservation) -> None:
        """The table has been brought into line with this reading."""
        self._read_t, self._changed, self._last = moment.t, False, self._scene.seen(moment)
        self.blocked = bool(reading.hidden[self._scene.background.surface].mean() > BLOCKED_SHARE)
        self._stillness = self._stillness.through(self._scene.fit)
        self._stillness.stirred(moment.frame)

    def _hands_share(self) -> float:
        surface = self._scene.background.surface
        return np.count_nonzero(self._last.hands & surface) / np.count_nonzero(surface) if self._last else 0.0
