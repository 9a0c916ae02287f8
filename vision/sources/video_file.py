"""One video file: what its header says, and its frames."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import dropwhile
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from calibration.arrays import Array
from referee.model.observed import Gap
from referee.model.refusal import Refusal
from vision.sources.decode import CONTAINERS, MOST_VIDEO_PIXELS, USUAL_RATE, Decoder, Threads, video_of
from vision.sources.files import head_of, is_photo, refuse_if_tiny
from vision.sources.frames import HOLE_S, PlanarFrame
from vision.sources.matroska import MAGIC, Stretch, joined_files
from vision.sources.stills import with_stills
from vision.sources.timestamps import PacketClock, PacketTimes, lacks_timestamps, packet_times, shown_s

HOLE_FRAMES = 5  # so that a time-lapse is not one long row of holes
SHORT_S = 2.0  # the sound often outlasts the picture by a moment
TS_PACKET_BYTES = (188, 192)  # a transport stream states no length, so only a broken last packet shows a cut
HIGHEST_RATE = 240  # frames a second
SOUND_LEAD_S = 1.0  # a decoder of sound needs a few packets to start
MOST_TAIL_BYTES = 2**21
MOST_SCANS_KEPT = 512

_scanned: dict[tuple, PacketTimes] = {}  # by path, stretch, size and time of change: a pass can take seconds


class VideoFile:
    """Times are seconds from its first frame. Making one raises `Refusal` if the file can't be read."""

    def __init__(self, path: Path, stretch: Stretch | None = None) -> None:
        """With a `stretch`, only those bytes are read, as a file of their own."""
        self.path, self._head, self._stretch = path, head_of(path), stretch
        if is_photo(self._head):
            raise Refusal(f'{path.name} is a photo, not a video. Use: flickref score "{path}"')
        with self.opened() as (container, video):
            self._counted = lacks_timestamps(container, video)
            self.interval_s = Decoder(container, video, "NONE").interval_s
            if self._counted:  # the average rate comes from the timestamps, so only the codec's own word is of use
                rate = video.codec_context.framerate or 0
                self.interval_s = float(1 / (rate if 0 < rate <= HIGHEST_RATE else USUAL_RATE))
            self._format = container.format.name.partition(",")[0]
        with self.opened() as (container, video):
            first = next(filter(None, self._decoded(container, video, "SLICE", 0)), None)
            if first is None:
                raise Refusal(f"No picture in {path.name} can be decoded. Copy it again, or convert it to MP4.")
            self.size_px = first.size_px
            self.origin_s = first.t  # on the file's own clock
            # As the header has it, until `length_s` has been asked.
            self.duration_s = None if self._counted else _duration_s(container, video, first.t)
            self.tags = {name.lower(): value for name, value in (video.metadata | container.metadata).items()}
            self.has_sound = any(sound.codec_context for sound in container.streams.audio[:1])
            size = container.size or 0
            self._torn = container.format.name == "mpegts" and all(size % packet for packet in TS_PACKET_BYTES)
        refuse_if_tiny(path.name, *self.size_px)

    def length_s(self) -> float:
        """Its true duration. That may take a pass over the file, since a header can give none, or one part's only."""
        if self.duration_s is None or self._is_mended:
            self.duration_s = float(self.picture_times_s().max(initial=0)) + self.interval_s
        return self.duration_s

    def picture_times_s(self) -> Array:
        """The time of every picture, ascending. Only MP4 and MOV give them without a pass over the file."""
        if self._format == "mov" and not self._counted:
            with self.opened() as (_, video):
                stamps = np.array([entry.timestamp for entry in video.index_entries if not entry.is_discard])
                if len(stamps):
                    return np.sort(stamps - stamps[0]) * float(video.time_base or 0)
        return self._times.pictures_s - self._first_packet_s

    def sound_packets(self, container: InputContainer, video: av.VideoStream, from_s: float) -> Iterator[av.Packet]:
        """Those of its first sound track, from a little before `from_s`. The first frame is at `origin_s`."""
        early_s = self.origin_s + from_s - SOUND_LEAD_S
        if not self._is_mended:
            with suppress(av.FFmpegError):  # a file with no index is read from its start
                container.seek(int(early_s * av.time_base))
            return container.demux(audio=0)
        packets = PacketClock(self.interval_s, self._counted).mended(container.demux(video, container.streams.audio[0]))
        sound = (packet for packet in packets if packet.stream.type == "audio")
        return dropwhile(lambda packet: (shown_s(packet) or 0) < early_s, sound)

    def read(
        self, threads: Threads, from_s: float, to_s: float, full_size: bool = False
    ) -> Generator[PlanarFrame | Gap, None, None]:
        """The frames of a part, with a `Gap` wherever it is damaged or cut short."""
        hole_s = max(HOLE_S, HOLE_FRAMES * self.interval_s)
        last_t, damaged = from_s, False
        with self.opened() as (container, video):
            for frame in with_stills(self._decoded(container, video, threads, from_s, full_size)):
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

    def _decoded(
        self, container: InputContainer, video: av.VideoStream, threads: Threads, from_s: float, full_size: bool = False
    ) -> Iterator[PlanarFrame | None]:
        """The frames from a key frame before `from_s`. A file that can be read no further ends in None, for damage."""
        decoder = Decoder(container, video, threads, full_size)
        decoder.interval_s, decoder.only_dts = self.interval_s, decoder.only_dts or self._counted
        packets = PacketClock(self.interval_s, self._counted).mended(container.demux(video))
        if from_s and self._is_mended:  # FFmpeg can't seek by a clock that it doesn't know
            keys_s = self._times.keys_s
            key_s = keys_s[keys_s <= self._first_packet_s + from_s].max(initial=-math.inf)
            packets = dropwhile(lambda packet: not packet.is_keyframe or (shown_s(packet) or 0) < key_s, packets)
        elif from_s:
            self._seek(container, video, from_s)
        try:
            yield from decoder.decode(packets)
        except av.FFmpegError:
            yield None

    @property
    def _first_packet_s(self) -> float:
        """The time on the first frame's packet. A counted picture takes the time of the packet that lets it out."""
        return float(self._times.pictures_s[0]) if self._counted else self.origin_s

    @cached_property
    def _is_mended(self) -> bool:
        """Whether its timestamps are missing or start again."""
        if self._counted or self._format in ("mov", "avi"):  # whose index allows no second start
            return self._counted
        return not (self._format == "matroska" and self._ends_as_stated()) and self._times.restarts

    def _ends_as_stated(self) -> bool:
        """Whether only an index follows its stated last picture. That saves a pass over a long screen recording."""
        with self.opened() as (container, video), suppress(av.FFmpegError):
            if self.duration_s and self.duration_s > SHORT_S:
                container.seek(int((self.origin_s + self.duration_s - SHORT_S) * av.time_base))
                tail = [(packet.pos or 0, shown_s(packet) or 0) for packet in container.demux(video) if packet.size]
                in_order = bool(tail) and min(t for _, t in tail) > tail[0][1] - SHORT_S
                size = container.size or 0
                return in_order and size - tail[-1][0] < min(MOST_TAIL_BYTES, size / 100)
        return False

    @property
    def _times(self) -> PacketTimes:
        stat = self.path.stat()
        version = self.path.absolute(), self._stretch, stat.st_size, stat.st_mtime_ns
        if (times := _scanned.get(version)) is None:
            with self.opened() as (container, video):
                times = packet_times(container.demux(video), self.interval_s, self._counted)
            if len(_scanned) >= MOST_SCANS_KEPT:
                _scanned.clear()
            _scanned[version] = times
        return times

    def _seek(self, container: InputContainer, video: av.VideoStream, from_s: float) -> None:
        """Go to a key frame before the start. Where a file has no index, a seek may land after the last such one."""
        if not (self.duration_s and video.time_base):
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
    def opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        name = self.path.name
        limits = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file", "max_pixels": str(MOST_VIDEO_PIXELS)}
        address = f"file:{self.path}"
        if self._stretch:
            address, (start, end) = f"subfile:{address}", self._stretch
            limits |= {"protocol_whitelist": "subfile,file", "start": str(start), "end": str(end)}
        try:
            container = av.open(address, options=limits, metadata_errors="replace")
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


def videos_in(path: Path) -> list[VideoFile]:
    """The file; or, if it is several Matroska files that were joined end to end, each of those."""
    stretches = joined_files(path) if head_of(path).startswith(MAGIC) else []
    return [VideoFile(path, stretch) for stretch in stretches] or [VideoFile(path)]


def _duration_s(container: InputContainer, video: av.VideoStream, origin_s: float) -> float | None:
    if video.duration and video.time_base:
        return float(video.duration * video.time_base)
    if not container.duration:
        return None
    # Matroska states when it ends, and the others how long they last.
    return container.duration / av.time_base - (origin_s if "matroska" in container.format.name else 0)
