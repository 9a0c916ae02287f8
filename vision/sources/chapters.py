"""Which files are the chapters of one recording, and how to know a recording again."""

import hashlib
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise, starmap
from pathlib import Path

import numpy as np

from referee.model.refusal import Refusal
from vision.sources.dates import header_time, time_in_name
from vision.sources.frames import PlanarFrame
from vision.sources.stills import changed_between
from vision.sources.video_file import VideoFile

# Names that say which recording a file belongs to, and which chapter it is.
_CHAPTER_NAMES = (
    r"(?P<camera>G[HX])(?P<chapter>\d\d)(?P<recording>\d{4})",  # GoPro
    r"(?P<camera>G)(?:OPR|P(?P<chapter>\d\d))(?P<recording>\d{4})",  # older ones start with GOPR, then GP01
    r"(?P<camera>DJI)_(?P<recording>\d{4})_(?P<chapter>\d{3})",
)
SEAM_S = 2.5  # headers give whole seconds
LONGEST_BREAK_S = 120.0  # files whose clocks show a longer break are apart, however alike their pictures
EDGE_FRAMES = 6  # compared on each side of a seam
SEAM_SHARE = 0.0015  # of the picture: a clock that is printed on it may tick at the seam
BLANK_LEVELS = 5.0  # a picture with less contrast is a fade or a covered lens, and matches any other such
SAMPLED_BLOCKS, BLOCK_BYTES = 8, 2**16


def grouped(paths: Iterable[Path]) -> list[tuple[Path, ...]]:
    """One camera's files as recordings, each with its chapters in order."""
    recordings: list[tuple[Path, ...]] = []
    opened = cache(_opened)
    for path in sorted(set(paths), key=order_of):
        last = recordings[-1][-1] if recordings else None
        if last and (_named_next(last, path) or _runs_on(opened(last), opened(path))):
            recordings[-1] += (path,)
        else:
            recordings.append((path,))
    return recordings


def order_of(path: Path) -> list[tuple[str, int]]:
    """The key that sorts a camera's files as they were filmed: by chapter, or by name with 9 before 10."""
    if chapter := _chapter_of(path):
        return [chapter]
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", path.name)]


def with_later_chapters(path: Path) -> tuple[Path, ...]:
    """A file, and those beside it that are named as its next chapters."""
    chapters = [path]
    if _chapter_of(path) and path.is_file():
        beside = [other for other in path.parent.iterdir() if other.suffix.lower() == path.suffix.lower()]
        while following := next((other for other in beside if _named_next(chapters[-1], other)), None):
            chapters.append(following)
    return tuple(chapters)


def fingerprint(paths: Sequence[Path]) -> str:
    """The same for any copy of these files, whatever they are called. It reads only a little of each."""
    digest = hashlib.sha256()
    for path in paths:
        size = path.stat().st_size
        digest.update(str(size).encode())
        with path.open("rb") as file:
            for block in range(SAMPLED_BLOCKS):
                file.seek(size * block // SAMPLED_BLOCKS)
                digest.update(file.read(BLOCK_BYTES))
    return digest.hexdigest()[:32]


def _chapter_of(path: Path) -> tuple[str, int] | None:
    for pattern in _CHAPTER_NAMES:
        if named := re.fullmatch(pattern, path.stem.upper()):
            return named["camera"] + named["recording"], int(named["chapter"] or 0)
    return None


def _named_next(first: Path, second: Path) -> bool:
    chapter = _chapter_of(first)
    return chapter is not None and _chapter_of(second) == (chapter[0], chapter[1] + 1)


def _opened(path: Path) -> VideoFile | None:
    with suppress(Refusal):  # its own review says what is wrong with it
        return VideoFile(path)
    return None


def _runs_on(first: VideoFile | None, second: VideoFile | None) -> bool:
    """Whether the second starts as the first ends: by any clock that they both have, or else by their pictures."""
    if not (first and second and first.size_px == second.size_px):
        return False
    length_s, next_length_s = first.length_s(), second.length_s()
    if abs(second.origin_s - first.origin_s - length_s) < 2 * first.interval_s:  # a camcorder's .MTS files
        return True
    breaks_s = []
    for clock in (header_time, time_in_name):
        began, next_began = clock(first), clock(second)
        if began and next_began and (apart_s := (next_began - began).total_seconds()):
            # Some cameras note the time when they close a file.
            breaks_s.append(min(abs(apart_s - length_s), abs(apart_s - next_length_s)))
    if breaks_s and min(breaks_s) < SEAM_S <= length_s / 2:
        return True
    if breaks_s and min(breaks_s) > LONGEST_BREAK_S:
        return False
    return _numbered_alike(first.path, second.path) and _pictures_run_on(first, second)


def _numbered_alike(first: Path, second: Path) -> bool:
    return re.sub(r"\d+", "0", first.name) == re.sub(r"\d+", "0", second.name)


def _pictures_run_on(first: VideoFile, second: VideoFile) -> bool:
    """Whether the picture changes from one file to the next about as little as it does between frames."""
    if fingerprint([first.path]) == fingerprint([second.path]):  # a copy
        return False
    end_s = first.length_s()
    before = _frames(first, max(0.0, end_s - EDGE_FRAMES * first.interval_s), math.inf)[-EDGE_FRAMES:]
    after = _frames(second, 0, EDGE_FRAMES * second.interval_s)
    if not (before and after) or len({frame.grey().shape for frame in before + after}) > 1:
        return False
    if before[-1].grey().std() < BLANK_LEVELS:
        return False
    changes = [np.count_nonzero(mask) / mask.size for mask in starmap(changed_between, pairwise(before + after))]
    at_seam = changes.pop(len(before) - 1)
    return bool(at_seam <= 2 * max(changes, default=0) + SEAM_SHARE)


def _frames(file: VideoFile, from_s: float, to_s: float) -> list[PlanarFrame]:
    return [frame for frame in file.read("SLICE", from_s, to_s) if isinstance(frame, PlanarFrame)]
