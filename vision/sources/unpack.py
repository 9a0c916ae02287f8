"""Turns a decoder's pictures into frames as a viewer shows them."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from calibration.arrays import Array
from vision.sources.colours import Coding, converter, is_hdr
from vision.sources.frames import Layout, PlanarFrame, Size

MOST_KEPT_PIXELS = 2560 * 1440  # larger pictures are halved, or a second of 4K would fill 750 MB
_CHROMA_STEPS_PX = {"420": (2, 2), "422": (2, 1), "444": (1, 1)}
_PLANAR = {
    f"yuv{jpeg}{name}p{depth}": step
    for name, step in _CHROMA_STEPS_PX.items()
    for jpeg, depth in (("", ""), ("j", ""), ("", "10le"), ("", "12le"))
}
_LIKELY_PIXEL_SHAPES = (0.25, 4)  # outside these the tag is nonsense, and obeying it could fill the memory


def display_matrix(picture: av.VideoFrame) -> tuple[int, int, int, int]:
    """The (a, b, c, d) that show the stored pixel (x, y) at (ax + cy, bx + dy)."""
    stored = picture.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = struct.unpack_from("5i", bytes(stored)) if stored else (1, 0, 0, 0, 1)
    return a, b, c, d


class Unpacker:
    """Makes frames of decoded pictures with the size and format of `first`. Ordinary video is not copied."""

    def __init__(
        self, first: av.VideoFrame, pixel_shape: Fraction | None, matrix: tuple[int, int, int, int], full_size: bool
    ) -> None:
        self._kind = (first.width, first.height, first.format.name)
        self._reformatter = None if first.format.name in _PLANAR else VideoReformatter()
        first = self._planar(first)
        self._bits = first.format.components[0].bits
        a, b, c, d = matrix
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get((across < 0, down < 0))

        likely = pixel_shape and _LIKELY_PIXEL_SHAPES[0] <= pixel_shape <= _LIKELY_PIXEL_SHAPES[1]
        width, height = round(first.width * (pixel_shape if pixel_shape and likely else 1)), first.height
        kept = 1
        while not full_size and width * height > MOST_KEPT_PIXELS * kept**2:
            kept *= 2
        chroma_x, chroma_y = _PLANAR[first.format.name]
        steps = [(kept, kept), *[(kept * chroma_x, kept * chroma_y)] * 2]
        self._sizes = [(-(-width // x), -(-height // y)) for x, y in steps]
        full_range = first.color_range == ColorRange.JPEG or first.format.name.startswith("yuvj")
        self.layout = Layout(
            self._turned((width, height)),
            tuple(map(self._turned, steps)),
            converter(first.colorspace, full_range, first.color_trc),
            None if is_hdr(first.color_trc) else Coding(first.colorspace, full_range),
        )

    def serves(self, picture: av.VideoFrame) -> bool:
        return (picture.width, picture.height, picture.format.name) == self._kind

    def frame(self, t: float, picture: av.VideoFrame) -> PlanarFrame:
        planes = zip(self._planar(picture).planes, self._sizes, strict=True)
        return PlanarFrame(t, [self._upright(plane, size) for plane, size in planes], self.layout)

    def _turned(self, size: Size) -> Size:
        return (size[1], size[0]) if self._transposed else size

    def _planar(self, picture: av.VideoFrame) -> av.VideoFrame:
        if self._reformatter is None:
            return picture
        return self._reformatter.reformat(picture, format="yuv420p", dst_color_range=ColorRange.MPEG)

    def _upright(self, stored: av.video.plane.VideoPlane, size: Size) -> Array:
        kind = np.dtype(np.uint8 if self._bits == 8 else "<u2")
        data = memoryview(stored)
        plane: Array = np.ndarray((stored.height, stored.width), kind, data, 0, (stored.line_size, kind.itemsize))
        plane.flags.writeable = False  # the decoder builds later pictures from this one
        if plane.shape[::-1] != size:
            how = cv2.INTER_AREA if size[1] < stored.height else cv2.INTER_LINEAR
            plane = cv2.resize(plane, size, interpolation=how)
        if self._bits > 8:
            plane = cv2.convertScaleAbs(plane, alpha=2.0 ** (8 - self._bits))
        if self._transposed:
            plane = cv2.transpose(plane)
        return plane if self._flip is None else cv2.flip(plane, self._flip)
