"""Decoding with FFmpeg, for recordings and streams alike."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
from av.container import InputContainer

from vision.sources.frames import PlanarFrame
from vision.sources.unpack import Unpacker, display_matrix

MOST_VIDEO_PIXELS = 8192 * 4320  # 8K
USUAL_RATE = 30  # frames a second, where the video names none
LONGEST_MEND_S = 10.0  # the usual longest wait for a key frame; video with none mends itself gradually
BACK_STEP_S = 0.5  # a timestamp further back than this has started again, as in files joined end to end


def video_of(container: InputContainer) -> av.VideoStream | None:
    """The main moving picture: cover art and thumbnails are video streams too."""
    moving = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
    known = [stream for stream in moving if stream.codec_context]
    return max(known, key=lambda stream: stream.width * stream.height, default=None)


class Decoder:
    """Yields a video's sound frames in order, with the file's own times, and None wherever it is damaged."""

    def __init__(self, container: InputContainer, video: av.VideoStream, threads: str) -> None:
        self._container, self._video = container, video
        self.interval_s = float(1 / (video.average_rate or video.guessed_rate or Fraction(USUAL_RATE)))
        video.thread_type = threads
        # Without "explode", FFmpeg paints over damage, and the smears look like discs.
        video.codec_context.options = {"max_pixels": str(MOST_VIDEO_PIXELS), "err_detect": "explode"}

    def __iter__(self) -> Iterator[PlanarFrame | None]:
        unpacker = matrix = last_t = None
        offset_s, damaged, damaged_t = 0.0, False, None
        for picture in _deinterlaced(self._pictures()):
            if picture is None:
                damaged = True
                yield None
                continue
            next_t = 0.0 if last_t is None else last_t + self.interval_s
            t = next_t if picture.time is None else picture.time + offset_s
            if last_t is not None and t <= last_t:
                if t < last_t - BACK_STEP_S:
                    offset_s += next_t - t
                t = next_t if t < last_t - BACK_STEP_S else last_t + self.interval_s / 10
            last_t = t
            if damaged:
                damaged_t = t if damaged_t is None else damaged_t
                if not picture.key_frame and t - damaged_t < LONGEST_MEND_S:
                    continue
                damaged, damaged_t = False, None
            if unpacker is None or not unpacker.serves(picture):
                matrix = matrix or display_matrix(picture)
                unpacker = Unpacker(picture, self._video.sample_aspect_ratio, matrix)
            yield unpacker.frame(t, picture)

    def _pictures(self) -> Iterator[av.VideoFrame | None]:
        for packet in self._container.demux(self._video):
            try:
                pictures = packet.decode()
            except av.FFmpegError:
                yield None
                continue
            for picture in pictures:
                yield None if picture.is_corrupt else picture
            if packet.is_corrupt:
                yield None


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
