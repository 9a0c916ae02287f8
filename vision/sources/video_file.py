"""One video file: what its header says, and its frames."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av

from referee.model.observed import Gap
from referee.model.refusal import Refusal
from vision.sources.decode import CONTAINERS, MOST_VIDEO_PIXELS, Decoder, Threads, video_of
from vision.sources.files import head_of, is_photo, refuse_if_tiny
from vision.sources.frames import HOLE_S, PlanarFrame
from vision.sources.stills import with_stills

HOLE_FRAMES = 5  # so that a time-lapse is not one long row of holes
SHORT_S = 2.0  # the sound often outlasts the picture by a moment
TS_PACKET_BYTES = (188, 192)  # a transport stream states no length, so only a broken last packet shows a cut


class VideoFile:
    """Times are seconds from its first frame. Making one raises `Refusal` if the file can't be read."""

    def __init__(self, path: Path) -> None:
        self.path, self._head = path, head_of(path)
        if is_photo(self._head):
            raise Refusal(f'{path.name} is a photo, not a video. Use: flickref score "{path}"')
        with self.opened() as (container, video):
            decoder = Decoder(container, video, "SLICE")
            first = next(filter(None, _to_the_end(decoder)), None)
            if first is None:
                raise Refusal(f"No picture in {path.name} can be decoded. Copy it again, or convert it to MP4.")
            self.size_px, self.interval_s = first.size_px, decoder.interval_s
            self.origin_s = first.t  # on the file's own clock
            self.duration_s = _duration_s(container, video, first.t)
            self.tags = {name.lower(): value for name, value in (video.metadata | container.metadata).items()}
            self.has_sound = any(sound.codec_context for sound in container.streams.audio[:1])
            size = container.size or 0
            self._torn = container.format.name == "mpegts" and all(size % packet for packet in TS_PACKET_BYTES)
        refuse_if_tiny(path.name, *self.size_px)

    def length_s(self) -> float:
        """Its duration, even where the header gives none, as in a browser's recording."""
        if self.duration_s is None:
            with self.opened() as (container, video):
                ends = (float(packet.pts * packet.time_base) for packet in container.demux(video) if packet.pts)
                self.duration_s = max(ends, default=self.origin_s) + self.interval_s - self.origin_s
        return self.duration_s

    def read(
        self, threads: Threads, from_s: float, to_s: float, full_size: bool = False
    ) -> Generator[PlanarFrame | Gap, None, None]:
        """The frames of a part, with a `Gap` wherever it is damaged or cut short."""
        hole_s = max(HOLE_S, HOLE_FRAMES * self.interval_s)
        last_t, damaged = from_s, False
        with self.opened() as (container, video):
            self._seek(container, video, from_s)
            for frame in with_stills(_to_the_end(Decoder(container, video, threads, full_size))):
                if frame is None:
                    damaged = True
                    continue
                t = round(frame.t - self.origin_s, 6)
                if t < from_s:
                    damaged = False
                    continue
                if damaged and t > last_t:
                    yield Gap(last_t, t, "The recording is damaged here.")
                elif t - last_t > hole_s:
                    yield Gap(last_t, t, "The recording has no pictures here.")
                if t > to_s:
                    return
                last_t, damaged = t, False
                yield PlanarFrame(t, frame.planes, frame.layout)
        end_t = max(last_t, min(to_s, self.duration_s or 0))
        if damaged or self._torn or end_t - last_t > max(SHORT_S, hole_s):
            yield Gap(last_t, end_t, "The recording is cut short here.")

    def _seek(self, container: av.container.InputContainer, video: av.VideoStream, from_s: float) -> None:
        """Go to a key frame before the start. Where a file has no index, a seek may land after the last such one."""
        if not (from_s and self.duration_s and video.time_base):
            return
        start, back_s = int((self.origin_s + from_s) / video.time_base), 0
        with suppress(av.FFmpegError):  # reading on from where we are gets there too
            while True:
                target = start - int(back_s / video.time_base)
                container.seek(target, stream=video)
                key = next((packet.pts for packet in container.demux(video) if packet.is_keyframe), None)
                if back_s > from_s or (key is not None and key <= start):
                    container.seek(target, stream=video)
                    return
                back_s = 2 * back_s + 2

    @contextmanager
    def opened(self) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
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
