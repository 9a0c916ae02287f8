"""Finds the MKV or WebM files that were joined end to end into one. FFmpeg may stop at any join without a word."""

import mmap
import re
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

Stretch = tuple[int, int]  # the first byte, and the one after the last

MAGIC = b"\x1a\x45\xdf\xa3"
# A file's header, which names its kind, up to the id of the segment that holds all the rest.
_START = re.compile(MAGIC + rb".{1,40}\x42\x82.{1,8}(?:matroska|webm).{0,40}?\x18\x53\x80\x67", re.DOTALL)


def joined_files(path: Path) -> list[Stretch]:
    """Where each lies in a Matroska file; none if it is only one."""
    stat = path.stat()
    starts = _starts(path.absolute(), stat.st_size, stat.st_mtime_ns)
    return list(pairwise([*starts, stat.st_size])) if len(starts) > 1 else []


@lru_cache(maxsize=512)
def _starts(path: Path, size: int, _changed_ns: int) -> tuple[int, ...]:
    """A file that was written as a stream, or cut short, doesn't say where it ends; then the next is searched for."""
    starts = []
    with path.open("rb") as file, mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as data:
        header = _START.match(data)
        while header:
            starts.append(header.start())
            end = header.end() + _stated_size(data[header.end() : header.end() + 8])
            header = None if end == size else _START.match(data, min(end, size)) or _START.search(data, header.end())
    return tuple(starts)


def _stated_size(field: bytes) -> int:
    """Of an element and its size field. The field is as many bytes long as it takes to reach its first 1 bit."""
    length = 9 - int.from_bytes(field[:1]).bit_length()
    return length + (int.from_bytes(field[:length]) & (2 ** (7 * length) - 1))
