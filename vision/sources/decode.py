"""Decoding with FFmpeg, for recordings and streams alike."""

import math
import os
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, dropwhile, islice
from typing import Literal, cast

import av
from av.container import InputContainer

from vision.sources.damage import DamageCheck
from vision.sources.frames import PlanarFrame
from vision.sources.unpack import Unpacker, display_matrix

MOST_VIDEO_PIXELS = 8192 * 4320  # 8K
USUAL_RATE = 30  # frames a second, where the video names none
LONGEST_MEND_S = 10.0  # the usual longest wait for a key frame; video with none mends itself gradually
BACK_STEP_S = 0.5  # a timestamp further back than this has started again, as in files joined end to end
TRIAL_PACKETS = 4
MOST_THREADS = 4  # more would outrun the analysis, and each holds pictures of its own
# FFmpeg also opens playlists and scripts, which would make it read other files and addresses.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,wtv,rm,ivf,obu,h264,hevc,m4v,mpegvideo,mpjpeg"
_LENIENT = {"max_pixels": str(MOST_VIDEO_PIXELS)}
_STRICT = _LENIENT | {"err_detect": "explode"}

# A thread for each frame ("AUTO") is fastest, but holds pictures back and costs more in all. No threads cost least.
Threads = Literal["AUTO", "SLICE", "NONE"]
Packets = Iterable[av.Packet | None]  # None where some were lost


def video_of(container: InputContainer) -> av.VideoStream | None:
    """The main moving picture: cover art and thumbnails are video streams too."""
    moving = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    known = [stream for stream in moving if stream.codec_context]
    return max(known, key=lambda stream: stream.width * stream.height, default=None)


class PacketDecoder:
    """Decodes packets from anywhere. It outlasts their container, so they may wait in a backlog."""

    def __init__(self, codec: av.VideoCodecContext, threads: Threads, full_size: bool = False) -> None:
        self._codec, self._full_size = codec, full_size
        self.interval_s = 1 / USUAL_RATE
        self._pixel_shape: Fraction | None = None
        self.only_dts = False  # whether pictures take their times of decoding, the others being wrong
        self._last_t: float | None = None
        self._offset_s = 0.0
        codec.thread_type = threads
        codec.thread_count = min(MOST_THREADS, os.cpu_count() or 1)

    def decode(self, packets: Packets) -> Iterator[PlanarFrame | None]:
        """Yields the intact frames in order, with the packets' own times, and None wherever there is damage."""
        unpacker = matrix = None
        for picture in _deinterlaced(self._intact_pictures(packets)):
            if picture is None:
                yield None
                continue
            if unpacker is None or not unpacker.serves(picture):
                matrix = matrix or display_matrix(picture)
                unpacker = Unpacker(picture, self._pixel_shape, matrix, self._full_size)
            yield unpacker.frame(self._time_of(picture), picture)

    def _time_of(self, picture: av.VideoFrame) -> float:
        """A picture's time in seconds: always after the last, even where timestamps are missing or go back."""
        last_t = self._last_t
        next_t = 0.0 if last_t is None else last_t + self.interval_s
        t = next_t if picture.time is None else picture.time + self._offset_s
        if last_t is not None and t < last_t - BACK_STEP_S:
            self._offset_s += next_t - t
            t = next_t
        elif last_t is not None and t <= last_t:
            t = last_t + self.interval_s / 10
        self._last_t = t
        return t

    def _intact_pictures(self, packets: Packets) -> Iterator[av.VideoFrame | None]:
        """Leaves out what follows damage, up to a key frame: FFmpeg paints over it, and the smears look like discs."""
        since_damage = math.inf
        for picture in self._pictures(packets):
            if picture is None:
                since_damage = 0
                yield None
                continue
            since_damage = math.inf if picture.key_frame else since_damage + 1
            if since_damage * self.interval_s > LONGEST_MEND_S:
                yield picture

    def _pictures(self, packets: Packets) -> Iterator[av.VideoFrame | None]:
        packets = dropwhile(lambda packet: packet is None or (packet.size and not packet.is_keyframe), packets)
        first = list(islice(packets, TRIAL_PACKETS))
        self._codec.options = dict(_STRICT if self._passes_strictly(first) else _LENIENT)
        check, failing = DamageCheck(self._codec.name, first), False
        for packet in chain(first, packets):
            if packet is not None and not packet.size and packet.pts is not None:
                continue  # it means "as before", but the decoder would take it for the end
            if failing and packet is not None and packet.is_keyframe:
                self._codec.flush_buffers()  # or another thread's late error would take the key frame with it
                failing = False
            try:
                pictures = None if packet is None or check.is_blanked(packet) else self._codec.decode(packet)
            except av.FFmpegError:
                pictures = None
            if pictures is None:
                self._codec.flush_buffers()  # or a decoder with several threads fails from here on
                failing = True
                yield None
            for picture in pictures or ():
                if self.only_dts:
                    picture.pts = picture.dts
                yield None if check.is_garbled(picture) else picture

    def _passes_strictly(self, packets: Packets) -> bool:
        """Whether a strict decoder takes these packets. Only that kind tells of damage, but some cameras trip it."""
        trial = cast(av.VideoCodecContext, av.CodecContext.create(self._codec.codec))
        trial.extradata, trial.options, trial.thread_count = self._codec.extradata, dict(_STRICT), 1
        try:
            for packet in packets:
                if packet is not None:
                    trial.decode(packet)
        except av.FFmpegError:
            return False
        return True


class Decoder(PacketDecoder):
    """Decodes the video in a container."""

    def __init__(
        self, container: InputContainer, video: av.VideoStream, threads: Threads, full_size: bool = False
    ) -> None:
        super().__init__(video.codec_context, threads, full_size)
        self._container, self._video, self._pixel_shape = container, video, video.sample_aspect_ratio
        self.interval_s = float(1 / (video.average_rate or video.guessed_rate or Fraction(USUAL_RATE)))
        self.only_dts = container.format.name == "avi"  # its pts are guesses, and out of order with B-frames

    def __iter__(self) -> Iterator[PlanarFrame | None]:
        return self.decode(self._container.demux(self._video))


def _deinterlaced(pictures: Iterable[av.VideoFrame | None]) -> Iterator[av.VideoFrame | None]:
    """Makes a whole picture of each field: a moving disc is in two places in an interlaced frame."""
    graph, kind = None, None
    for picture in pictures:
        if graph and (picture is None or kind != (picture.width, picture.height, picture.format.name)):
            yield from _filtered(graph, None)
            graph = None
        if picture and picture.interlaced_frame and not graph:
            graph, kind = av.filter.Graph(), (picture.width, picture.height, picture.format.name)
            source = graph.add_buffer(None, picture.width, picture.height, picture.format, None, picture.time_base)
            fields = graph.add("bwdif", "mode=send_field:deint=interlaced")
            graph.link_nodes(source, fields, graph.add("buffersink")).configure()
        if graph:
            yield from _filtered(graph, picture)
        else:
            yield picture
    if graph:
        yield from _filtered(graph, None)


def _filtered(graph: av.filter.Graph, picture: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
    graph.vpush(picture)
    try:
        while True:
            yield graph.vpull()
    except (BlockingIOError, EOFError):
        return
