"""Writes H.264 and AAC in MP4, which every phone and browser plays."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2

from calibration.camera import Array
from referee.refusal import Refusal
from vision.sources.decode import video_of

MOST_SIDE_PX = 1920  # older phones play nothing larger
TICKS_PER_S = 90_000
SOUND_RATE = 48_000
START_SLACK_S = 0.05  # between a file's clock and its first picture: under two frames
ENCODING = {"preset": "veryfast", "crf": "23", "g": "30"}  # a key frame each second keeps stepping back quick
BT709 = 1


def plays_as_it_is(path: Path) -> bool:
    """Whether browsers show this recording unchanged, with their clock reading the same as ours."""
    with av.open(f"file:{path}", metadata_errors="replace") as container:
        video = video_of(container)
        with path.open("rb") as file:
            is_mp4 = file.read(8).endswith(b"ftyp")
        return (
            is_mp4
            and video is not None
            and (video.codec_context.name, video.codec_context.pix_fmt) in (("h264", "yuv420p"), ("h264", "yuvj420p"))
            and abs(_start_s(video)) < START_SLACK_S
            and all(sound.codec_context and sound.name in ("aac", "mp3float") for sound in container.streams.audio)
        )


def write_video(target: Path, pictures: Iterable[tuple[float, Array]], sound_from: Path | None = None) -> None:
    """Write BGR pictures at their times, with that stretch of a recording's sound."""
    rest = iter(pictures)
    first_t, first = next(rest, (0.0, None))
    if first is None:
        raise Refusal("The recording has no pictures at that time. Check that it is this match's.")
    scale = min(1.0, MOST_SIDE_PX / max(first.shape))
    width, height = (int(side * scale) // 2 * 2 for side in (first.shape[1], first.shape[0]))
    unfinished = target.with_name(f"{target.name}.part")
    with ExitStack() as cleanup:
        cleanup.callback(unfinished.unlink, missing_ok=True)
        with av.open(f"file:{unfinished}", "w", format="mp4", options={"movflags": "faststart"}) as container:
            stream = container.add_stream("h264", rate=30, options=ENCODING)
            stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
            stream.time_base = stream.codec_context.time_base = Fraction(1, TICKS_PER_S)
            stream.codec_context.colorspace = BT709
            sound = _Sound(container, sound_from, first_t, cleanup)
            tick = -1
            for t, picture in chain([(first_t, first)], rest):
                fitted: Array = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
                frame = av.VideoFrame.from_ndarray(fitted, "bgr24").reformat(format="yuv420p", dst_colorspace="ITU709")
                tick = max(tick + 1, round((t - first_t) * TICKS_PER_S))
                frame.pts, frame.time_base = tick, stream.codec_context.time_base
                container.mux(stream.encode(frame))
                sound.write_until(t - first_t)
            container.mux(stream.encode())
            sound.finish()
        unfinished.replace(target)


class _Sound:
    """Copies a recording's sound across as the pictures go by. Sound that can't be read is left out."""

    def __init__(
        self, output: av.container.OutputContainer, path: Path | None, from_t: float, open_: ExitStack
    ) -> None:
        self._output, self._stream = output, None
        self._written_s = 0.0
        source = path and open_.enter_context(av.open(f"file:{path}", metadata_errors="replace"))
        if source and source.streams.audio and source.streams.audio[0].codec_context:
            self._stream = output.add_stream("aac", rate=SOUND_RATE, layout="stereo")
            self._frames = self._read(source, _start_s(video_of(source)) + from_t)

    def write_until(self, t: float) -> None:
        while self._stream and self._written_s < t and (frame := next(self._frames, None)):
            self._written_s = ((frame.pts or 0) + frame.samples) / SOUND_RATE
            self._output.mux(self._stream.encode(frame))

    def finish(self) -> None:
        if self._stream:
            self._output.mux(self._stream.encode())

    @staticmethod
    def _read(source: av.container.InputContainer, zero_s: float) -> Iterator[av.AudioFrame]:
        resampler, sample = av.AudioResampler("fltp", "stereo", SOUND_RATE), 0
        with suppress(av.FFmpegError):  # a file with no index is read from its start
            source.seek(int((zero_s - 1) * av.time_base))
        with suppress(av.FFmpegError, ValueError):
            for heard in source.decode(audio=0):
                if heard.time is None or heard.time < zero_s:
                    continue
                due = round((heard.time - zero_s) * SOUND_RATE)
                sample = due if due - sample > START_SLACK_S * SOUND_RATE else sample
                for frame in resampler.resample(heard):
                    frame.pts, frame.time_base = sample, Fraction(1, SOUND_RATE)
                    sample += frame.samples
                    yield frame


def _start_s(stream: av.VideoStream | None) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0)) if stream else 0.0
