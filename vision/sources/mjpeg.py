"""Cuts an MJPEG stream into pictures by the JPEGs' own structure, since small cameras bend everything around them."""

import re
from collections.abc import Iterable, Iterator

START, END = b"\xff\xd8\xff", b"\xff\xd9"
MOST_BYTES = 16 * 2**20  # of one picture, with the text before it
_START_OF_SCAN = 0xDA
_START_OR_END = re.compile(rb"\xff[\xd8\xd9]")  # in a scan, FF is always followed by some other byte
# Whole seconds can't space the frames, so only a time with a fraction counts.
_TIMESTAMP = re.compile(rb"X-Timestamp:\s*(\d{1,12}\.\d+)", re.IGNORECASE)


class NotMjpeg(Exception):
    pass


def split_jpegs(chunks: Iterable[bytes]) -> Iterator[tuple[float | None, bytes]]:
    """Each picture as soon as it is whole, after the camera's own time for it if it gives one."""
    buffer, searched = bytearray(), 0
    for chunk in chunks:
        buffer += chunk
        while (start := buffer.find(START)) >= 0 and (scan := _scan_of(buffer, start)):
            if not (mark := _START_OR_END.search(buffer, max(scan, searched))):
                searched = len(buffer) - 1
                break
            end = mark.end() if mark[0] == END else mark.start()  # some leave out the end, and some break off
            stamp = _TIMESTAMP.search(buffer, 0, start)
            yield float(stamp[1]) if stamp else None, bytes(buffer[start:end])
            buffer, searched = buffer[end:], 0
        if len(buffer) > MOST_BYTES:
            raise NotMjpeg


def _scan_of(buffer: bytearray, start: int) -> int | None:
    """Where a picture's headers end, or None until they have all come. They may hold a thumbnail, itself a JPEG."""
    at = start + 2
    while at + 4 <= len(buffer):
        if buffer[at] != 0xFF or buffer[at + 1] in (_START_OF_SCAN, START[1], END[1]):
            return at
        at += 1 if buffer[at + 1] == 0xFF else 2 + int.from_bytes(buffer[at + 2 : at + 4])
    return None
