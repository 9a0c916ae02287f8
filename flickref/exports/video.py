"""Writes H.264 and AAC in MP4, which every phone and browser plays."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from math import prod
from pathlib import Path

import av
import numpy as np

from calibration.arrays import Array
from flickref.exports import sound
from flickref.exports.chapters import Chapter, set_chapters
from flickref.exports.yuv import Canvas, Form
from referee.model.observed import Gap
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.sources.decode import video_of
from vision.sources.recording import Recording

MOST_SIDE_PX = 1920  # older phones play nothing larger
TICKS_PER_S = 90_000
START_SLACK_S = 0.05  # between a file's clock and its first picture: under two frames
ENCODING = {"preset": "veryfast", "crf": "21", "g": "30"}  # a key frame each second keeps stepping back quick
# The encoder and the decoder each hold many pictures, and more on more cores. At 4K, that would be over a gigabyte.
HUGE_PIXELS = 2560 * 1440
FEW_PICTURES = {"x264-params": "rc-lookahead=2:sync-lookahead=0:bframes=0:weightp=0:sliced-threads=1"}
LIMITED_RANGE = 1
NO_PICTURES = "The recording has no pictures at that time. Check that it is this match's."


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


def write_plain(recording: Recording, target: Path, frames: Iterable[Frame | Gap]) -> None:
    """Write a recording's frames as they are, with its sound, small enough for any phone."""
    pictures = (frame for frame in frames if not isinstance(frame, Gap))
    first = next(pictures, None)
    if first is None:
        raise Refusal(NO_PICTURES)
    form, end_s = Form.like(first, MOST_SIDE_PX), min(recording.to_s, recording.length_s())
    heard = sound.sound_of([recording.part(first.t, end_s + 1 / recording.rate)]) if recording.has_sound else None
    canvases = ((frame.t - first.t, Canvas(frame, form)) for frame in chain([first], pictures))
    write_video(target, canvases, recording.rate, heard)


def write_video(
    target: Path,
    canvases: Iterable[tuple[float, Canvas]],
    rate: float,
    heard: Iterator[Array] | None = None,
    chapters: Sequence[Chapter] = (),
    title: str = "",
) -> None:
    """Writes an MP4 of (seconds, picture) pairs, with any sound in `heard`. There is no file unless it is whole."""
    rest = iter(canvases)
    first = next(rest, None)
    if first is None:
        raise Refusal(NO_PICTURES)
    unfinished = target.with_name(f"{target.name}.part")
    unfinished.touch()  # FFmpeg would not say which file it can't write
    try:
        with av.open(f"file:{unfinished}", "w", format="mp4", options={"movflags": "faststart"}) as container:
            if title:
                container.metadata["title"] = title
            set_chapters(container, chapters)
            _encode(container, _video_stream(container, first[1].form, rate), chain([first], rest), heard)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def _video_stream(container: av.container.OutputContainer, form: Form, rate: float) -> av.VideoStream:
    options = ENCODING | (FEW_PICTURES if prod(form.size_px) > HUGE_PIXELS else {})
    stream = container.add_stream("h264", rate=Fraction(rate).limit_denominator(1001), options=options)
    (stream.width, stream.height), stream.pix_fmt = form.size_px, "yuv420p"
    stream.time_base = stream.codec_context.time_base = Fraction(1, TICKS_PER_S)
    stream.codec_context.colorspace, stream.codec_context.color_range = form.matrix_code, LIMITED_RANGE
    stream.thread_type = "AUTO"
    return stream


def _encode(
    container: av.container.OutputContainer,
    video: av.VideoStream,
    canvases: Iterable[tuple[float, Canvas]],
    heard: Iterator[Array] | None,
) -> None:
    audio = container.add_stream("aac", rate=sound.RATE, layout="stereo") if heard else None
    tick, samples, lasts_s = -1, 0, float(1 / (video.codec_context.framerate or 1))
    for t, canvas in canvases:
        tick = max(tick + 1, round(t * TICKS_PER_S))
        canvas.video_frame.pts, canvas.video_frame.time_base = tick, video.codec_context.time_base
        container.mux(video.encode(canvas.video_frame))
        while audio and heard and samples < (t + lasts_s) * sound.RATE and (block := next(heard, None)) is not None:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = sound.RATE, samples, Fraction(1, sound.RATE)
            samples += frame.samples
            container.mux(audio.encode(frame))
    container.mux(video.encode())
    if audio:
        container.mux(audio.encode())


def _start_s(stream: av.VideoStream | None) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0)) if stream else 0.0
