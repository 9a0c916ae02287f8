"""Finds damage that the decoder passes over. FFmpeg reports most of it in H.264, and little in HEVC."""

import re
from collections.abc import Iterable

import av
import numpy as np

from calibration.arrays import Array

# Both codecs escape their data so that it never holds three zero bytes in a row. Only padding does, before the next
# start code or the packet's end. A failing card or an unfinished download leaves whole sectors of zeros.
_ZEROS = bytes(16)
_BLANKED = re.compile(rb"\0{16}[^\0\1]")
BLOCK_PX = 16
STEP_LEVELS = 24  # no encoder leaves such a step between two blocks on purpose
BLOCKY_SHARE = 0.002  # of the samples along blocks' edges


class DamageCheck:
    def __init__(self, codec_name: str, first_packets: Iterable[av.Packet | None]) -> None:
        self._is_hevc = codec_name == "hevc"
        self._escapes = codec_name in ("h264", "hevc") and not any(map(_has_zeros, filter(None, first_packets)))
        self._last_rows: Array | None = None

    def is_blanked(self, packet: av.Packet) -> bool:
        return packet.is_corrupt or (self._escapes and _has_zeros(packet))

    def is_garbled(self, picture: av.VideoFrame) -> bool:
        """Whether a picture is damaged. Damage changes it in steps on the codec's blocks, as real motion does not."""
        if picture.is_corrupt or not self._is_hevc:
            return picture.is_corrupt
        last, self._last_rows = self._last_rows, (rows := _rows_at_edges(picture))
        if last is None or last.shape != rows.shape:
            return False
        # Steps that go don't count: the key frame that mends a picture changes it just as much as the damage did.
        steps = np.count_nonzero((np.abs(rows - last) > STEP_LEVELS) & (np.abs(rows) > np.abs(last)), axis=2)
        excess = np.maximum(steps[:, 1] - 2 * np.maximum(steps[:, 0], steps[:, 2]), 0)
        # One long edge may be a caption's.
        return bool(excess.sum() - excess.max(initial=0) * 0.8 > BLOCKY_SHARE * rows[:, 1].size)


def _has_zeros(packet: av.Packet) -> bool:
    data = bytes(packet)
    start = data.find(_ZEROS)
    return start >= 0 and bool(_BLANKED.search(data, start))


def _rows_at_edges(picture: av.VideoFrame) -> Array:
    """The steps in brightness down the picture: just above each edge between blocks, across it, and just below it.

    The shape is (edges, 3, samples along them).
    """
    plane, bits = picture.planes[0], picture.format.components[0].bits
    kind = np.dtype(np.uint8 if bits == 8 else "<u2")
    edges = (plane.height - BLOCK_PX // 2) // BLOCK_PX
    strides = (BLOCK_PX * plane.line_size, plane.line_size, 2 * kind.itemsize)
    rows: Array = np.ndarray(
        (edges, 6, plane.width // 2), kind, memoryview(plane), (BLOCK_PX - 3) * plane.line_size, strides
    )
    rows = (rows >> (bits - 8)).astype(np.int16)
    return rows[:, 1::2] - rows[:, ::2]
