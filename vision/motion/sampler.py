"""Chooses the frames that the motion net examines: few while little changes, and all that a fast disc is in."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Array
from calibration.fit import Fit
from vision.frame import Frame
from vision.geometry import distances, lengths
from vision.motion.background import Background
from vision.motion.foreground import Foreground, Holes
from vision.motion.gate import MotionGate
from vision.motion.patches import Patches, is_repeated
from vision.motion.top_view import Rectifier

GLANCE_S = 0.105  # the longest between looks; the hardest shot takes longer to cross the board
SHORTEST_STEP_S = 0.024  # between examined frames; more add nothing
STRIDE_MM = 32.0  # if a disc has gone further between two frames, the one between them is examined too


@dataclass(frozen=True, eq=False)
class Sample:
    """A frame that has been examined."""

    frame: Frame
    rectifier: Rectifier
    look: Array  # evened
    said: Array  # the motion net's outputs
    foreground: Foreground
    patches: Patches

    @property
    def t(self) -> float:
        return self.foreground.t

    def at(self, t: float) -> "Sample":
        """The same picture, standing for a later moment at which nothing had changed."""
        return replace(self, foreground=self.foreground.at_rest(t)) if t > self.t else self


class Sampler:
    def __init__(self, fit: Fit, frame: Frame) -> None:
        self.rectifier, self._gate, self._holes = Rectifier.of(fit), MotionGate(fit), Holes(fit)
        self.background = Background(self.rectifier, self.rectifier.look(frame))
        self.latest = self.examine(frame)
        self._passed: list[Frame] = []  # since the last glance

    def aim(self, fit: Fit) -> None:
        """Frames from now on have the board in another place."""
        self.rectifier, self._gate, self._holes, self._passed = Rectifier.of(fit), MotionGate(fit), Holes(fit), []
        self.background.aim(self.rectifier)

    def see(self, frame: Frame, in_motion: bool) -> list[Sample] | None:
        """The samples that a frame brings, in order: none if nothing has changed, and None between two glances."""
        interval_s = frame.t - (self._passed[-1].t if self._passed else self.latest.t)
        if frame.t + interval_s - self.latest.t <= GLANCE_S:
            self._passed.append(frame)
            return None
        passed, self._passed, last = self._passed, [], self.latest
        self.latest = last.at(frame.t)
        if not (self._gate.has_changed(frame) or in_motion):
            return []
        look = self._look(frame)
        if is_repeated(look, last.patches):
            return []
        self.latest = self._examined(frame, look, last)
        return [last, *self._between(last, passed, self.latest), self.latest]

    def examine(self, frame: Frame) -> Sample:
        """Of a frame on its own, as if nothing in it had moved."""
        return self._alone(frame.t, frame, self.rectifier, self._look(frame))

    def examine_again(self, sample: Sample) -> Sample:
        """Against the background as it now is, and as if nothing had moved."""
        return self._alone(sample.t, sample.frame, sample.rectifier, sample.look)

    def _alone(self, t: float, frame: Frame, rectifier: Rectifier, look: Array) -> Sample:
        said, patches = self.background.compare(look, look), Patches.of(look, self.background.version)
        return Sample(frame, rectifier, look, said, Foreground.of(t, said, Holes(rectifier.fit)), patches)

    def _look(self, frame: Frame) -> Array:
        return self.background.evened(self.rectifier.look(frame))

    def _examined(self, frame: Frame, look: Array, earlier: Sample) -> Sample:
        """The net looks only where something has changed. Elsewhere, what it said of the earlier sample stands."""
        blobs, said = earlier.foreground.blobs, earlier.said.copy()
        patches = earlier.patches.followed_by(look, self.background.version, blobs["at_mm"][blobs["moving"] > 0])
        for cells, blocks, inner in patches.parts():
            said[:, *blocks][:, *inner] = self.background.compare(look, earlier.look, cells)[:, *inner]
        return Sample(frame, self.rectifier, look, said, Foreground.of(frame.t, said, self._holes), patches)

    def _between(self, first: Sample, frames: list[Frame], last: Sample) -> list[Sample]:
        frames = [each for each in frames if first.t + SHORTEST_STEP_S < each.t < last.t - SHORTEST_STEP_S]
        if not frames or not _has_jumped(first.foreground, last.foreground):
            return []
        index = (len(frames) - 1) // 2
        look = self._look(frames[index])
        if is_repeated(look, first.patches):
            return self._between(first, frames[index + 1 :], last)
        if is_repeated(look, last.patches):
            return self._between(first, frames[:index], last)
        middle = self._examined(frames[index], look, first)
        return [
            *self._between(first, frames[:index], middle),
            middle,
            *self._between(middle, frames[index + 1 :], last),
        ]


def _has_jumped(first: Foreground, last: Foreground) -> bool:
    """Whether a disc has come, gone, or moved more than a stride, or is going fast enough to."""
    for one, other in ((first, last), (last, first)):
        blobs = one.blobs[one.blobs["odds"] > -1]
        apart_mm = distances(blobs["at_mm"], other.blobs["at_mm"]).min(axis=1, initial=np.inf)
        covered = (other.hands.clear_mm(blobs["at_mm"]) < 0) & (blobs["moving"] < 0) & (blobs["held"] < 0)
        if ((apart_mm > STRIDE_MM) & ~covered).any() or (lengths(blobs["streak_mm"]) > STRIDE_MM / 2).any():
            return True
    return bool(first.lacks(last.sunk[last.sunk["odds"] > 0], STRIDE_MM, sunk=True).any())
