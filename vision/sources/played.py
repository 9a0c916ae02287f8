"""A recording that plays at its own pace, as if it were a camera."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import av

from vision.sources.decode import CONTAINERS, Decoder, video_of
from vision.sources.feed import Feed, Packet, Packets, now_s
from vision.sources.frames import PlanarFrame
from vision.sources.recording import Recording

ONE_THREAD_PIXELS = 1280 * 720  # any laptop decodes this in time on one core
OPTIONS = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}


class PlayedFeed(Feed):
    frozen_s = math.inf  # titles and rendered clips stand perfectly still
    may_hang = False

    def __init__(self, path: str, start_t: float) -> None:
        """A resumed match must not see its shots again, so it plays from `start_t`. Past the end, nothing plays."""
        Recording(path)  # refuses a file that can't be read
        self._path, self._start_t = path, start_t

    def packets(self) -> Packets:
        with av.open(f"file:{self._path}", options=OPTIONS, metadata_errors="replace") as container:
            video = video_of(container)
            assert video
            large = video.width * video.height > ONE_THREAD_PIXELS
            origin_s = float((video.start_time or 0) * (video.time_base or 0))
            decoder = _FromOrigin(Decoder(container, video, "AUTO" if large else "NONE"), origin_s, self._start_t)
            began_s = None
            for packet in _from_key_frame(_timed(container.demux(video), decoder), self._start_t):
                began_s = began_s or now_s() - self._start_t
                time.sleep(max(0, began_s + packet.t - now_s()))  # what is overdue comes at once, so no time is lost
                yield packet


@dataclass(frozen=True)
class _FromOrigin:
    """Counts a file's times from its first frame."""

    decoder: Decoder
    origin_s: float
    start_t: float

    def decode(self, packets: Iterable[av.Packet | None]) -> Iterator[PlanarFrame]:
        for frame in filter(None, self.decoder.decode(packets)):  # a hole in the times tells of damage
            if (t := round(frame.t - self.origin_s, 6)) >= self.start_t:
                yield replace(frame, t=t)


def _timed(contents: Iterable[av.Packet], decoder: _FromOrigin) -> Iterator[Packet]:
    """Gives each packet the time at which it is due: its time of decoding, which is that of the frame it lets out."""
    t, shown_t, last_s, interval_s = 0.0, 0.0, None, decoder.decoder.interval_s
    with suppress(av.FFmpegError):  # the file can be read no further
        for content in contents:
            file_s = None if content.dts is None else float(content.dts * content.time_base)
            if not content.size:  # the end, which lets out every frame that the decoder still holds
                t = max(t + interval_s, shown_t)
            elif file_s is None or (last_s is not None and file_s < last_s):  # unstated, or files joined end to end
                t += interval_s
            else:
                t = file_s - decoder.origin_s if last_s is None else t + file_s - last_s
            last_s = last_s if file_s is None else file_s
            if content.pts is not None and file_s is not None:
                shown_t = max(shown_t, t + float(content.pts * content.time_base) - file_s)
            yield Packet(t, content, content.size, decoder)


def _from_key_frame(packets: Iterator[Packet], start_t: float) -> Iterator[Packet]:
    """Leaves out what the frames from `start_t` on don't need."""
    needed: list[Packet] = []
    for packet in packets:
        if packet.t >= start_t:
            yield from (*needed, packet)
            break
        if isinstance(packet.content, av.Packet) and packet.content.is_keyframe:
            needed.clear()
        needed.append(replace(packet, t=start_t))
    yield from packets
