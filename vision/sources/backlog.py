"""The packets that wait between a live feed and an analysis that may be slower."""

import threading
from collections import deque
from dataclasses import replace

from vision.sources.feed import Packet

MOST_S = 60.0
MOST_BYTES = 300 * 2**20  # a minute of 720p as JPEGs; as H.264 it is a tenth of this
OVERFLOW = "The computer could not keep up with the camera."


class Backlog:
    """A queue that never makes the feed wait. Within its limits it loses nothing."""

    def __init__(self) -> None:
        self.size_bytes = 0
        self.batch_s = 0.0  # a reader that waits is woken once this much has gathered
        self.ended = False
        self._waiting: deque[Packet] = deque()
        self._changed = threading.Condition()

    @property
    def span_s(self) -> float:
        with self._changed:
            return self._waiting[-1].t - self._waiting[0].t if self._waiting else 0.0

    def put(self, packet: Packet) -> None:
        with self._changed:
            self._waiting.append(packet)
            self.size_bytes += packet.size_bytes
            if self._is_over(1):
                self._drop_older_half()
            if self.span_s >= self.batch_s:
                self._changed.notify()

    def end(self) -> None:
        """Says that no more packets will come. Those that wait can still be taken."""
        with self._changed:
            self.ended = True
            self._changed.notify_all()

    def take(self, patience_s: float) -> Packet | None:
        with self._changed:
            if not (self._waiting or self.ended):
                self._changed.wait(patience_s)
            return self._pop() if self._waiting else None

    def _drop_older_half(self) -> None:
        """Makes room. One long gap, and then room to go on, does less harm than a short gap in every shot."""
        while len(self._waiting) > 1 and self._is_over(1 / 2):
            self._pop()
        self._waiting[0] = replace(self._waiting[0], missed=OVERFLOW)

    def _is_over(self, share: float) -> bool:
        return self.span_s > share * MOST_S or self.size_bytes > share * MOST_BYTES

    def _pop(self) -> Packet:
        packet = self._waiting.popleft()
        self.size_bytes -= packet.size_bytes
        return packet
