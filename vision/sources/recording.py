"""A recording in one file or several, read as fast as its frames are taken."""

import math
import os
from collections.abc import Generator, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Self

import numpy as np

from calibration.arrays import Array
from referee.model.observed import Gap
from referee.model.refusal import Refusal
from vision.frame import Frame
from vision.sources.decode import Threads
from vision.sources.frames import PlanarFrame
from vision.sources.prefetch import read_ahead
from vision.sources.video_file import VideoFile, videos_in

AHEAD_PIXELS = 70_000_000  # about 100 MB, which lets decoding go on for as long as a shot takes to examine
MOST_AHEAD = 120  # frames
ONE_THREAD_PIXELS = 1280 * 720  # one thread decodes this as fast as it is analysed; on two cores, more only crowd that

FilePath = str | os.PathLike[str]


class Recording:
    """The frames from `from_s` to `to_s`, with a `Gap` wherever a file is damaged or cut short.

    Times are always those of the whole recording, in which each file starts as the one before it ends. Making one
    raises `Refusal` if a file can't be read.
    """

    def __init__(self, paths: FilePath | Sequence[FilePath], from_s: float = 0.0, to_s: float | None = None) -> None:
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.files = [file for path in paths for file in videos_in(Path(path))]
        self.path, self.size_px = self.files[0].path, self.files[0].size_px
        self._starts_s = list(accumulate((file.length_s() for file in self.files[:-1]), initial=0.0))
        self.from_s, self.to_s = from_s, math.inf if to_s is None else to_s
        if self.to_s <= from_s:
            raise Refusal("The part to read ends before it starts. Give an end that is later than the start.")
        if from_s and self.duration_s is not None and from_s >= self.length_s():
            raise Refusal(f"{self.path.name} is only {self.duration_s:.0f} s long. Give an earlier start.")

    @property
    def duration_s(self) -> float | None:
        """Its length as far as that is known without a pass over its last file."""
        last_s = self.files[-1].duration_s
        return None if last_s is None else self._starts_s[-1] + last_s

    @property
    def rate(self) -> float:
        """Frames a second, as the first file states it."""
        return 1 / self.files[0].interval_s

    @property
    def has_sound(self) -> bool:
        return any(file.has_sound for file in self.files)

    def length_s(self) -> float:
        """Its true duration, whatever its header says. That may take a pass over the file."""
        return self._starts_s[-1] + self.files[-1].length_s()

    def picture_times_s(self) -> Array:
        """The times of this part's pictures, ascending."""
        times_s = np.sort(np.concatenate([start_s + file.picture_times_s() for file, start_s, _ in self.pieces()]))
        return times_s[(self.from_s <= times_s) & (times_s <= self.to_s)]

    def part(self, from_s: float, to_s: float) -> Self:
        part = copy(self)
        part.from_s, part.to_s = from_s, to_s
        return part

    def pieces(self) -> Iterator[tuple[VideoFile, float, float]]:
        """Each file that holds some of this part, with when it starts and when the next does."""
        for file, start_s, end_s in zip(self.files, self._starts_s, [*self._starts_s[1:], math.inf], strict=True):
            if start_s <= self.to_s and self.from_s < end_s:
                yield file, start_s, end_s

    def share_done(self, t: float) -> float | None:
        """How far through the reading a frame's time is, from 0 to 1, or None if the length is unknown."""
        end_s = min(self.to_s, self.duration_s or math.inf)
        return None if end_s == math.inf else min(1.0, (t - self.from_s) / (end_s - self.from_s))

    def __iter__(self) -> Iterator[Frame | Gap]:
        pixels = math.prod(self.size_px)
        one_will_do = pixels <= ONE_THREAD_PIXELS and (os.cpu_count() or 1) <= 2
        return read_ahead(self.read("NONE" if one_will_do else "AUTO"), min(MOST_AHEAD, 1 + AHEAD_PIXELS // pixels))

    def read(self, threads: Threads, full_size: bool = False) -> Generator[PlanarFrame | Gap, None, None]:
        """The same as iterating, with no thread reading ahead. `full_size` keeps all the detail of a huge picture."""
        for file, start_s, end_s in self.pieces():
            for item in file.read(threads, max(0.0, self.from_s - start_s), self.to_s - start_s, full_size):
                if isinstance(item, Gap):
                    yield replace(item, t=start_s + item.t, end_t=start_s + item.end_t)
                elif (t := round(start_s + item.t, 6)) < end_s:
                    yield PlanarFrame(t, item.planes, item.layout)
