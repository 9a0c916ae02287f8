"""Which files are the chapters of one recording, and what their headers say of it."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from referee.model.refusal import Refusal
from vision.sources.video_file import VideoFile

# Names that say which recording a file belongs to, and which chapter it is.
_CHAPTER_NAMES = (
    r"(?P<camera>G[HX])(?P<chapter>\d\d)(?P<recording>\d{4})",  # GoPro
    r"(?P<camera>G)(?:OPR|P(?P<chapter>\d\d))(?P<recording>\d{4})",  # older ones start with GOPR, then GP01
    r"(?P<camera>DJI)_(?P<recording>\d{4})_(?P<chapter>\d{3})",
)
_TIME_IN_NAME = re.compile(r"(20\d\d)-?(\d\d)-?(\d\d)[ _T-]?(\d\d)[-.]?(\d\d)[-.]?(\d\d)")  # as OBS and phones write it
_DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")  # Apple's outlasts trimming and sharing
EARLIEST_YEAR = 2005  # a camera whose clock was never set says 1904, 1970 or 2000
SEAM_S = 2.5  # headers give whole seconds
SAMPLED_BLOCKS, BLOCK_BYTES = 8, 2**16


def grouped(paths: Iterable[Path]) -> list[tuple[Path, ...]]:
    """One camera's files as recordings, each with its chapters in order."""
    recordings: list[tuple[Path, ...]] = []
    opened = cache(_opened)
    for path in sorted(set(paths), key=lambda path: _chapter_of(path) or (path.name, 0)):
        last = recordings[-1][-1] if recordings else None
        if last and (_named_next(last, path) or _runs_on(opened(last), opened(path))):
            recordings[-1] += (path,)
        else:
            recordings.append((path,))
    return recordings


def with_later_chapters(path: Path) -> tuple[Path, ...]:
    """A file, and those beside it that are named as its next chapters."""
    chapters = [path]
    if _chapter_of(path) and path.is_file():
        beside = [other for other in path.parent.iterdir() if other.suffix.lower() == path.suffix.lower()]
        while following := next((other for other in beside if _named_next(chapters[-1], other)), None):
            chapters.append(following)
    return tuple(chapters)


def recorded_at(file: VideoFile) -> datetime:
    """The date in its header, or else the file's own."""
    return (_header_time(file) or datetime.fromtimestamp(file.path.stat().st_mtime)).astimezone()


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
    """Whether the second starts as the first ends, by any clock that they both have."""
    if not (first and second and first.size_px == second.size_px):
        return False
    if first.duration_s is None or second.duration_s is None or first.duration_s < 2 * SEAM_S:
        return False
    if abs(second.origin_s - first.origin_s - first.duration_s) < 2 * first.interval_s:  # a camcorder's .MTS files
        return True
    for clock in (_header_time, _time_in_name):
        began, next_began = clock(first), clock(second)
        if began and next_began:
            apart_s = (next_began - began).total_seconds()
            # Some cameras note the time when they close a file.
            if apart_s and min(abs(apart_s - first.duration_s), abs(apart_s - second.duration_s)) < SEAM_S:
                return True
    return False


def _header_time(file: VideoFile) -> datetime | None:
    for tag in _DATE_TAGS:
        with suppress(KeyError, ValueError, OverflowError, OSError):
            when = datetime.fromisoformat(file.tags[tag]).astimezone()
            if when.year >= EARLIEST_YEAR and when < datetime.now(UTC) + timedelta(days=1):
                return when
    return None


def _time_in_name(file: VideoFile) -> datetime | None:
    with suppress(ValueError):
        if named := _TIME_IN_NAME.search(file.path.stem):
            return datetime.strptime("".join(named.groups()), "%Y%m%d%H%M%S")
    return None
