"""A recording's sound, for a video that is cut from it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import av
import numpy as np

from calibration.arrays import Array
from vision.sources.recording import Recording
from vision.sources.video_file import VideoFile

RATE = 48_000
SLACK = RATE // 20  # samples by which the sound may drift from its timestamps before it is put back in step
FADE = RATE // 100  # samples, on each side of a cut, so that it doesn't click


def sound_of(parts: Iterable[Recording]) -> Iterator[Array]:
    """Blocks of stereo samples, shaped (2, samples), that last exactly as long as the parts together."""
    written, due_s = 0, 0.0
    for part in parts:
        due_s += part.to_s - part.from_s
        length, done = round(due_s * RATE) - written, 0
        for file, start_s, end_s in part.pieces():
            until = length if end_s >= part.to_s else round((end_s - part.from_s) * RATE)
            for block in _exactly(_heard(file, part.from_s + done / RATE - start_s), until - done):
                count = block.shape[1]
                if done < FADE or done + count > length - FADE:
                    places = np.arange(done, done + count, dtype=np.float32)
                    block = block * np.minimum(np.minimum(places, length - places) / FADE, 1)
                done += count
                yield block
        written += done


def _heard(file: VideoFile, from_s: float) -> Iterator[tuple[int, Array]]:
    """A file's sound from `from_s`, as (number of the first sample, block). What can't be read is left out."""
    if not file.has_sound:
        return
    zero_s, resampler = file.origin_s + from_s, av.AudioResampler("fltp", "stereo", RATE)
    with file.opened() as (container, video), suppress(av.FFmpegError):
        for packet in file.sound_packets(container, video, from_s):
            with suppress(av.FFmpegError, ValueError):
                for heard in container.streams.audio[0].decode(packet):
                    for frame in resampler.resample(heard):
                        if frame.time is not None:
                            yield round((frame.time - zero_s) * RATE), frame.to_ndarray()


def _exactly(blocks: Iterable[tuple[int, Array]], length: int) -> Iterator[Array]:
    """The first `length` samples, with silence wherever there are none."""
    done = 0
    for start, block in blocks:
        if start - done > (SLACK if done else 0):
            yield from _silence(min(start, length) - done)
            done = min(start, length)
        elif done - start > (SLACK if done else 0):
            block = block[:, done - start :]
        if done == length:
            return
        if (block := block[:, : length - done]).size:
            done += block.shape[1]
            yield block
    yield from _silence(length - done)


def _silence(length: int) -> Iterator[Array]:
    for start in range(0, length, RATE):
        yield np.zeros((2, min(RATE, length - start)), np.float32)
