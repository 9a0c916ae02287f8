"""A live source that outlasts its camera's faults: it says what is wrong, keeps trying, and marks what was missed."""

import math
import threading
from collections import deque
from contextlib import closing
from dataclasses import replace
from typing import Self

from referee.observed import Gap
from vision.frame import Frame
from vision.sources.address import Kind, kind_of
from vision.sources.backlog import Backlog
from vision.sources.cameras import CameraFeed
from vision.sources.change import Change
from vision.sources.clock import MatchClock
from vision.sources.feed import Feed, Lost, now_s
from vision.sources.frames import HOLE_S
from vision.sources.health import Health, advice_on
from vision.sources.played import PlayedFeed
from vision.sources.stream import StreamFeed

SILENT_S = 2.0  # without a picture for this long, the camera is shown as lost
RETRY_S = 1.0
STUCK_S = 30.0  # longer than any timeout of a driver's or FFmpeg's
RATE_FRAMES = 60
BEHIND_SHOWN_S = 5.0  # long enough to read
CLOSE_S = 0.5  # a feed that is still in a read by then is left to end by itself

_SILENT = "No picture is coming from the camera. Check its cable or its Wi-Fi."
_FROZEN = "The picture has frozen. Uncover the lens, or restart the camera."


def open_live(address: str, start_t: float = 0.0) -> "LiveSource":
    """Start reading a camera, a stream or a file. Raises `Refusal` only for a file or a URL that can never work."""
    kind = kind_of(address)
    if kind is Kind.FILE:
        return LiveSource(PlayedFeed(address, start_t), start_t)
    return LiveSource(CameraFeed(address) if kind is Kind.CAMERA else StreamFeed(address), start_t)


class LiveSource:
    """One iterator of frames and gaps, whose times run on from `start_t`. It waits for as long as the feed is lost.

    A thread reads the feed without pause, so that no stale frames gather in a driver's or a socket's buffer. Any
    thread may close the source, or ask how it is doing.
    """

    def __init__(self, feed: Feed, start_t: float = 0.0) -> None:
        self.latest: Frame | None = None
        self._feed, self._clock = feed, MatchClock(start_t)
        self._backlog, self._change = Backlog(), Change()
        self._closed = threading.Event()
        self._tried_s = self._arrived_s = now_s()
        self._dropped_s = -math.inf
        self._times: deque[float] = deque(maxlen=RATE_FRAMES)
        self._rate: float | None = None
        self._trouble: str | None = None
        self._missed: Gap | None = None
        self._fault: Exception | None = None
        self._thread = threading.Thread(target=self._keep_reading, name="live source", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame | Gap:
        item = None if self._closed.is_set() else self._backlog.take()
        if item is None:
            raise self._fault or StopIteration
        return item

    def close(self) -> None:
        self._closed.set()
        self._backlog.end()
        self._thread.join(CLOSE_S)

    @property
    def health(self) -> Health:
        silent = self._thread.is_alive() and now_s() - self._arrived_s > SILENT_S
        size_px = self.latest.size_px if self.latest else None
        advice = advice_on(size_px, self._rate, behind=now_s() - self._dropped_s < BEHIND_SHOWN_S)
        return Health(self._trouble or (_SILENT if silent else None), advice, size_px, self._rate)

    @property
    def moved_t(self) -> float:
        """When anything was last seen to move, anywhere in the picture."""
        return self._change.moved_t

    @property
    def stuck(self) -> bool:
        """A native call has hung, and only ending the process will free the camera."""
        return self._thread.is_alive() and now_s() - max(self._tried_s, self._arrived_s) > STUCK_S

    def _keep_reading(self) -> None:
        try:
            while not self._closed.is_set():
                self._tried_s = now_s()
                try:
                    self._read()
                    break
                except Lost as lost:
                    self._lose(str(lost))
                self._closed.wait(RETRY_S)
        except Exception as fault:
            self._fault = fault
        self._backlog.end()

    def _read(self) -> None:
        self._clock.connect()
        with closing(self._feed.frames()) as frames:
            for frame in frames:
                if self._closed.is_set():
                    return
                self._arrived_s = now_s()
                self._deliver(replace(frame, t=self._clock.time_of(frame.t, self._arrived_s)))

    def _deliver(self, frame: Frame) -> None:
        self._change.see(frame)
        if frame.t - self._change.changed_t > self._feed.frozen_s:
            self._missed = self._missed or Gap(self._change.changed_t, frame.t, _cause(_FROZEN))
            raise Lost(_FROZEN)
        if self.latest and frame.t - self.latest.t > HOLE_S:
            self._lose(_SILENT)
        gap, self._missed, self._trouble = self._missed, None, None
        if self._backlog.put(frame, self._change.idle, gap):
            self._dropped_s = now_s()
        self.latest = frame
        self._count(frame.t)

    def _lose(self, trouble: str) -> None:
        self._trouble = trouble
        self._times.clear()
        if self.latest and not self._missed:
            self._missed = Gap(self.latest.t, self.latest.t, _cause(trouble))

    def _count(self, t: float) -> None:
        self._times.append(t)
        if t - self._times[0] >= 1 or len(self._times) == RATE_FRAMES:
            self._rate = round((len(self._times) - 1) / (t - self._times[0]))


def _cause(trouble: str) -> str:
    """The log keeps what happened, without the advice that follows it."""
    return trouble.partition(". ")[0].removesuffix(".") + "."
