"""A video file, read as fast as its frames are taken."""

import math
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av

from referee.observed import Gap
from referee.refusal import Refusal
from vision.frame import Frame
from vision.sources.ahead import read_ahead
from vision.sources.decode import CONTAINERS, MOST_VIDEO_PIXELS, Decoder, Threads, video_of
from vision.sources.files import head_of, is_photo, refuse_if_tiny
from vision.sources.frames import HOLE_S, PlanarFrame

AHEAD_PIXELS = 70_000_000  # about 100 MB, which lets decoding go on for as long as a shot takes to examine
MOST_AHEAD = 120  # frames
HOLE_FRAMES = 5  # so that a time-lapse is not one long row of holes
SHORT_S = 2.0  # the sound often outlasts the picture by a moment
TS_PACKET_BYTES = (188, 192)  # a transport stream states no length, so only a broken last packet shows a cut


class Recording:
    """The frames of a file, or of the part from `from_s` to `to_s`, with a `Gap` wherever it is damaged or cut short.

    Times are always those of the whole file. Making one raises `Refusal` if the file can't be read.
    """

    def __init__(self, path: str | os.PathLike[str], from_s: float = 0.0, to_s: float | None = None) -> None:
        self.path = Path(path)
        self.from_s, self.to_s = from_s, math.inf if to_s is None else to_s
        self._head = head_of(self.path)
        if is_photo(self._head):
            raise Refusal(f'{self.path.name} is a photo, not a video. Use: flickref score "{self.path}"')
        with self._opened() as (container, video):
            decoder = Decoder(container, video, "SLICE")
            first = next(filter(None, _to_the_end(decoder)), None)
            if first is None:
                raise Refusal(f"No picture in {self.path.name} can be decoded. Copy it again, or convert it to MP4.")
            self.size_px, self._interval_s, self._origin_s = first.size_px, decoder.interval_s, first.t
            size = container.size or 0
            self._torn = container.format.name == "mpegts" and all(size % packet for packet in TS_PACKET_BYTES)
            self.duration_s = _duration_s(container, video, first.t)
        refuse_if_tiny(self.path.name, *self.size_px)
        if self.to_s <= from_s:
            raise Refusal("The part to read ends before it starts. Give an end that is later than the start.")
        if from_s and self.duration_s is not None and from_s >= self.duration_s:
            raise Refusal(f"{self.path.name} is only {self.duration_s:.0f} s long. Give an earlier start.")

    @property
    def rate(self) -> float:
        """Frames a second, as the file states it."""
        return 1 / self._interval_s

    def share_done(self, t: float) -> float | None:
        """How far through the reading a frame's time is, from 0 to 1, or None if the length is unknown."""
        end_s = min(self.to_s, self.duration_s or math.inf)
        return None if end_s == math.inf else min(1.0, (t - self.from_s) / (end_s - self.from_s))

    def __iter__(self) -> Iterator[Frame | Gap]:
        return read_ahead(self.read("AUTO"), min(MOST_AHEAD, 1 + AHEAD_PIXELS // math.prod(self.size_px)))

    def read(self, threads: Threads) -> Generator[PlanarFrame | Gap, None, None]:
        """The same as iterating, with no thread reading ahead."""
        hole_s = max(HOLE_S, HOLE_FRAMES * self._interval_s)
        last_t, damaged = self.from_s, False
        with self._opened() as (container, video):
            self._seek(container, video)
            for frame in _to_the_end(Decoder(container, video, threads)):
                if frame is None:
                    damaged = True
                    continue
                t = round(frame.t - self._origin_s, 6)
                if t < self.from_s:
                    damaged = False
                    continue
                if damaged and t > last_t:
                    yield Gap(last_t, t, "The recording is damaged here.")
                elif t - last_t > hole_s:
                    yield Gap(last_t, t, "The recording has no pictures here.")
                if t > self.to_s:
                    return
                last_t, damaged = t, False
                yield PlanarFrame(t, frame.planes, frame.layout)
        end_t = max(last_t, min(self.to_s, self.duration_s or 0))
        if damaged or self._torn or end_t - last_t > max(SHORT_S, hole_s):
            yield Gap(last_t, end_t, "The recording is cut short here.")

    def _seek(self, container: av.container.InputContainer, video: av.VideoStream) -> None:
        """Go to a key frame before the start. Where a file has no index, a seek may land after the last such one."""
        if not (self.from_s and self.duration_s and video.time_base):
            return
        start, back_s = int((self._origin_s + self.from_s) / video.time_base), 0
        with suppress(av.FFmpegError):  # reading on from where we are gets there too
            while True:
                target = start - int(back_s / video.time_base)
                container.seek(target, stream=video)
                key = next((packet.pts for packet in container.demux(video) if packet.is_keyframe), None)
                if back_s > self.from_s or (key is not None and key <= start):
                    container.seek(target, stream=video)
                    return
                back_s = 2 * back_s + 2

    @contextmanager
    def _opened(self) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
        name = self.path.name
        limits = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file", "max_pixels": str(MOST_VIDEO_PIXELS)}
        try:
            container = av.open(f"file:{self.path}", options=limits, metadata_errors="replace")
        except av.FFmpegError:
            if self._head[4:8] == b"ftyp":
                raise Refusal(
                    f"{name} has no index: the recording was never finished, or the copy stopped early. "
                    "Copy it again, or mend it with a repair tool such as untrunc."
                ) from None
            raise Refusal(f"{name} is not a video that can be read. Give an MP4, MOV, MKV, WebM or AVI file.") from None
        with container:
            video = video_of(container)
            if video is None:
                raise Refusal(f"{name} holds no moving picture in a known format. Give a recording of the board.")
            if video.width * video.height > MOST_VIDEO_PIXELS:
                raise Refusal(f"{name} is {video.width} by {video.height} pixels. Scale it down to 8K or less.")
            yield container, video


def _duration_s(container: av.container.InputContainer, video: av.VideoStream, origin_s: float) -> float | None:
    if video.duration and video.time_base:
        return float(video.duration * video.time_base)
    if not container.duration:
        return None
    # Matroska states when it ends, and the others how long they last.
    return container.duration / av.time_base - (origin_s if "matroska" in container.format.name else 0)


def _to_the_end(decoder: Decoder) -> Iterator[PlanarFrame | None]:
    """A file that can be read no further ends in damage, not in an error."""
    try:
        yield from decoder
    except av.FFmpegError:
        yield None
