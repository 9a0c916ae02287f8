"""A live source that outlasts its camera's faults: it says what is wrong, keeps trying, and marks what was missed."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from queue import SimpleQueue
from typing import Self

from referee.model.observed import Gap
from vision.frame import Frame
from vision.sources import macos
from vision.sources.address import Kind, kind_of
from vision.sources.backlog import Backlog
from vision.sources.feed import Decodes, Feed, Lost, Packet, now_s
from vision.sources.frames import HOLE_S
from vision.sources.health import FreezeCheck, Health, advice_on
from vision.sources.phone import PhoneFeed, Upload
from vision.sources.played import PlayedFeed
from vision.sources.stream import StreamFeed
from vision.sources.webcam import WebcamFeed, compressed

SILENT_S = 2.0  # without a picture for this long, the camera is shown as lost
RETRY_S = 1.0
STUCK_S = 30.0  # longer than any timeout of a driver's or FFmpeg's
RATE_FRAMES = 60
WAKE_S = 0.3  # on Windows, Ctrl-C can't break an endless wait
CLOSE_S = 0.5  # a feed that is still in a read by then is left to end by itself
RAW_BYTES = 64 * 2**20  # a webcam's pictures wait as they are up to this, which is most of a second

_FROZEN = "The picture has frozen. Uncover the lens, or restart the camera."


def open_live(address: str, start_t: float = 0.0, uploads: SimpleQueue[Upload] | None = None) -> "LiveSource":
    """Start reading a source; a phone's video comes through `uploads`. Call it, and read, on the main thread.

    Raises `Refusal` only for a file or a URL that can never work.
    """
    match kind_of(address):
        case Kind.FILE:
            return LiveSource(PlayedFeed(address, start_t))
        case Kind.STREAM:
            return LiveSource(StreamFeed(address, start_t))
        case Kind.PHONE:
            return LiveSource(PhoneFeed(uploads or SimpleQueue(), start_t))
        case Kind.CAMERA:
            macos.ask_for_the_camera()
            return LiveSource(WebcamFeed(address, start_t))


class LiveSource:
    """One iterator of frames and gaps. It waits for as long as the feed is lost.

    A thread moves packets from the feed to the backlog, which takes so little that it keeps up on a busy machine. The
    reader's own thread decodes them. Any thread may close the source, or ask how it is doing.
    """

    def __init__(self, feed: Feed) -> None:
        self.feed, self.backlog = feed, Backlog()
        self.latest: Frame | None = None  # that the reader was given
        self.failure: str | None = None  # of the last try to connect
        self._first_failure: str | None = None  # since the last packet
        self._closed = threading.Event()
        self._tried_s = self._arrived_s = now_s()
        self._times: deque[float] = deque(maxlen=RATE_FRAMES)
        self._rate: float | None = None
        self._fault: Exception | None = None
        self._frozen: Decodes | None = None  # the connection whose picture has frozen
        self._missed: Gap | None = None
        self._items = self._decoded()
        self._thread = threading.Thread(target=self._keep_reading, name="live source", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame | Gap:
        item = None if self._closed.is_set() else next(self._items, None)
        if item is None:
            raise self._fault or StopIteration
        return item

    def close(self) -> None:
        self._closed.set()
        self.backlog.end()
        self._thread.join(CLOSE_S)

    @property
    def health(self) -> Health:
        silent = self._thread.is_alive() and now_s() - self._arrived_s > SILENT_S
        trouble = self.failure or (_FROZEN if self._frozen else self.feed.when_silent if silent else None)
        size_px = self.latest.size_px if self.latest else None
        advice = advice_on(size_px, self._rate, self.feed.when_slow, self.backlog.span_s)
        return Health(trouble, advice, size_px, self._rate)

    @property
    def stuck(self) -> bool:
        """Whether a native call has hung, so that only ending the process will free the camera, and no frame waits."""
        waited_s = now_s() - max(self._tried_s, self._arrived_s)
        return self.feed.may_hang and self._thread.is_alive() and waited_s > STUCK_S and not self.backlog.size_bytes

    # In the feed's thread.

    def _keep_reading(self) -> None:
        try:
            while not self._closed.is_set():
                self._tried_s = now_s()
                try:
                    self._read()
                    break
                except Lost as lost:
                    self.failure, self._first_failure = str(lost), self._first_failure or str(lost)
                self._closed.wait(RETRY_S)
        except Exception as fault:
            self._fault = fault
        self.backlog.end()

    def _read(self) -> None:
        with closing(self.feed.packets()) as packets:
            for packet in packets:
                if self._closed.is_set():
                    return
                if packet.decoder is self._frozen:
                    raise Lost(_FROZEN)
                if self._first_failure:
                    packet = replace(packet, missed=self._first_failure)
                self._arrived_s, self.failure, self._first_failure = now_s(), None, None
                self.backlog.put(compressed(packet) if self.backlog.size_bytes > RAW_BYTES else packet)
                self._count(packet.t)

    def _count(self, t: float) -> None:
        if self._times and t == self._times[-1]:  # all that a resumed file needs first is due at once
            return
        if self._times and t - self._times[-1] > HOLE_S:
            self._times.clear()
        self._times.append(t)
        if t - self._times[0] >= 1 or len(self._times) == RATE_FRAMES:
            self._rate = round((len(self._times) - 1) / (t - self._times[0]))

    # In the reader's thread.

    def _decoded(self) -> Iterator[Frame | Gap]:
        freeze = FreezeCheck()
        for decoder, packets in groupby(self._taken(), lambda packet: packet.decoder):
            for frame in decoder.decode(self._contents(packets)):
                if frame is None or (self.latest and frame.t <= self.latest.t):
                    continue
                self._frozen = decoder if freeze.is_frozen(frame, self.feed.frozen_s) else None
                if self._frozen:
                    self._miss(_FROZEN, freeze.changed_t)
                    continue
                if self.latest and frame.t - self.latest.t > HOLE_S:
                    self._miss(self.feed.when_silent)
                gap, self._missed, self.latest = self._missed, None, frame
                if gap:
                    yield replace(gap, end_t=frame.t)
                yield frame

    def _taken(self) -> Iterator[Packet]:
        while not self._closed.is_set():
            ended = self.backlog.ended
            if packet := self.backlog.take(WAKE_S):
                yield packet
            elif ended:
                return
            else:
                macos.notice_cameras()

    def _contents(self, packets: Iterable[Packet]) -> Iterator[object]:
        for packet in packets:
            if packet.missed:
                self._miss(packet.missed)
                yield None
            yield packet.content

    def _miss(self, trouble: str, since_t: float | None = None) -> None:
        """Notes a gap, for before the next frame. It keeps the first cause, without the advice that follows that."""
        if self.latest and not self._missed:
            t = self.latest.t if since_t is None else since_t
            self._missed = Gap(t, t, trouble.partition(". ")[0].removesuffix(".") + ".")
