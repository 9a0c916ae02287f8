"""Pictures as an encoder takes them. Drawing on them as they are saves two conversions of every frame."""

from dataclasses import dataclass
from functools import cache

import av
import cv2
import numpy as np
from PIL import Image

from calibration.arrays import Array
from vision.frame import Frame
from vision.sources.colours import Coding
from vision.sources.frames import PlanarFrame, Size

BT709 = 1
_STEPS_420 = ((1, 1), (2, 2), (2, 2))
_TO_LIMITED = [np.linspace(16, top, 256).round().astype(np.uint8) for top in (235, 240, 240)]


@dataclass(frozen=True)
class Form:
    """The size and colour coding that all of one video's pictures share. They are 8-bit 4:2:0, limited range."""

    size_px: Size
    matrix_code: int = BT709

    @classmethod
    def like(cls, frame: Frame, most_side_px: int | None = None) -> "Form":
        scale = min(1.0, (most_side_px or np.inf) / max(frame.size_px))
        width, height = (int(side * scale) // 2 * 2 for side in frame.size_px)
        coding = _coding_of(frame)
        return cls((width, height), coding.matrix_code if coding else BT709)

    def from_bgr(self, bgr: Array) -> Array:
        return cv2.transform(bgr, _from_bgr(self.matrix_code))


class Canvas:
    """A frame's picture, converted to a `Form` for drawing on. One of another shape gets black bars."""

    def __init__(self, frame: Frame, form: Form) -> None:
        self.form, self.video_frame = form, av.VideoFrame(*form.size_px, "yuv420p")
        self.planes: list[Array] = [
            np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), 0, (plane.line_size, 1))
            for plane in self.video_frame.planes
        ]
        (width, height), coding = form.size_px, _coding_of(frame)
        scale = min(width / (frame.size_px[0] // 2 * 2), height / (frame.size_px[1] // 2 * 2))
        fitted = [
            min(round(side * scale / 2) * 2, most) for side, most in zip(frame.size_px, form.size_px, strict=True)
        ]
        self.fitted_px = fitted[0], fitted[1]  # the size at which the frame shows
        self.corner_px = (width - fitted[0]) // 4 * 2, (height - fitted[1]) // 4 * 2
        if coding and coding.matrix_code == form.matrix_code and isinstance(frame, PlanarFrame):
            sources, full_range = frame.planes, coding.full_range
        else:
            sources, full_range = cv2.split(form.from_bgr(frame.colour())), False
        for number, (source, plane, (step, _)) in enumerate(zip(sources, self.planes, _STEPS_420, strict=True)):
            (left, top), size = (side // step for side in self.corner_px), (fitted[0] // step, fitted[1] // step)
            if size != plane.shape[::-1]:
                plane[:] = 128 if number else 16
            if (
                scale != 1
                or source.shape[0] > size[1] + 1
                or source.shape[1] > size[0] + 1
                or source.shape[0] < size[1]
            ):
                source = cv2.resize(source, size, interpolation=cv2.INTER_AREA)
            source = source[: size[1], : size[0]]  # an odd last row or column is left out
            plane[top : top + size[1], left : left + size[0]] = (
                cv2.LUT(source, _TO_LIMITED[number]) if full_range else source
            )

    def polyline(self, points_px: Array, bgr: tuple[int, int, int], width_px: int) -> None:
        inks = self.form.from_bgr(np.array([[bgr]], np.uint8)).ravel().tolist()
        for plane, ink, (step, _) in zip(self.planes, inks, _STEPS_420, strict=True):
            fixed = np.clip(16 * points_px / step, -(2**20), 2**20).astype(np.int32)
            cv2.polylines(plane, [fixed], False, (ink,), max(1, width_px // step), cv2.LINE_AA, 4)


class Layer:
    """A picture with transparency, ready to be laid over many frames."""

    def __init__(self, rgba: Image.Image, form: Form) -> None:
        pixels = np.asarray(rgba.crop((0, 0, rgba.width + rgba.width % 2, rgba.height + rgba.height % 2)))
        self.size_px = pixels.shape[1], pixels.shape[0]
        alpha = pixels[..., 3].astype(np.float32) / 255
        self._parts = []
        for values, (step, _) in zip(cv2.split(form.from_bgr(pixels[..., 2::-1].copy())), _STEPS_420, strict=True):
            inks, through = (
                cv2.resize(part, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA).round().astype(np.uint8)
                for part in (values * alpha, 255 * (1 - alpha))
            )
            self._parts.append((inks, through))

    def paint(self, canvas: Canvas, left_px: float, top_px: float) -> None:
        """Lays it on the canvas with its top left corner there. Whatever sticks out at the right or bottom is cut."""
        for plane, (inks, through), (step, _) in zip(canvas.planes, self._parts, _STEPS_420, strict=True):
            left, top = (max(0, int(side)) // 2 * 2 // step for side in (left_px, top_px))
            part = plane[top : top + inks.shape[0], left : left + inks.shape[1]]
            if part.size:
                fits = np.s_[: part.shape[0], : part.shape[1]]
                part[:] = cv2.add(cv2.multiply(part, through[fits], scale=1 / 255), inks[fits])


def _coding_of(frame: Frame) -> Coding | None:
    return frame.layout.coding if isinstance(frame, PlanarFrame) else None


@cache
def _from_bgr(matrix_code: int) -> Array:
    return Coding(matrix_code, full_range=False).from_bgr()
