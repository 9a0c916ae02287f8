"""The last moments of film, which hold the aim that came before a flick."""

from collections import deque
from dataclasses import dataclass

from calibration.arrays import Array
from vision.frame import Frame
from vision.motion.foreground import Foreground
from vision.motion.top_view import Rectifier

KEPT_S = 0.8


@dataclass
class BufferedFrame:
    """A frame, the calibration that holds for it, and what has been worked out from it so far."""

    frame: Frame
    rectifier: Rectifier
    look: Array | None = None
    foreground: Foreground | None = None

    @property
    def t(self) -> float:
        return self.frame.t


class FrameBuffer:
    def __init__(self) -> None:
        self._frames: deque[BufferedFrame] = deque()

    @property
    def latest(self) -> BufferedFrame:
        return self._frames[-1]

    def add(self, frame: Frame, rectifier: Rectifier) -> BufferedFrame:
        while self._frames and self._frames[0].t < frame.t - KEPT_S:
            self._frames.popleft()
        self._frames.append(BufferedFrame(frame, rectifier))
        return self.latest

    def at(self, t: float) -> BufferedFrame:
        return min(self._frames, key=lambda frame: abs(frame.t - t))

    def since(self, t: float) -> list[BufferedFrame]:
        return [frame for frame in self._frames if frame.t > t]

    def forget_foregrounds(self) -> None:
        """The background has changed."""
        for frame in self._frames:
            frame.foreground = None
