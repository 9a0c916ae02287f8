"""Tiny clips and pictures whose content is known."""

from fractions import Fraction

import av
import cv2
import numpy as np

WIDTH, HEIGHT, RATE = 320, 192, 30
PATCHES = {(40, 40): (40, 40, 200), (120, 40): (60, 160, 40), (200, 40): (190, 70, 30), (280, 40): (110, 160, 200)}


def picture(number=0):
    """Four colours along the top, and a white square that has gone 2 pixels right for each frame."""
    bgr = np.full((HEIGHT, WIDTH, 3), 70, np.uint8)
    for (x, y), colour in PATCHES.items():
        bgr[y - 24 : y + 24, x - 24 : x + 24] = colour
    left = 2 * (number % 140)
    bgr[120:152, left : left + 32] = 230
    return bgr


def number_of(frame):
    row = frame.colour()[136, :, 1]
    return round((np.flatnonzero(row > 150).mean() - 15.5) / 2)


def looks_right(bgr, within=6):
    seen = [bgr[y, x].astype(int) for x, y in PATCHES]
    return bgr.shape == (HEIGHT, WIDTH, 3) and np.abs(np.array(seen) - list(PATCHES.values())).max() <= within


def write(path, numbers=range(30), codec="libx264", pixels="yuv420p", stored=picture, first=0, mux=None, **settings):
    """`stored` gives each frame's picture, `first` shifts the timestamps, and `settings` go to the stream."""
    with av.open(f"file:{path}", "w", options=mux or {}) as container:
        stream = container.add_stream(codec, RATE, options=settings.pop("options", None))
        stream.height, stream.width = stored(0).shape[:2]
        stream.pix_fmt, stream.gop_size, stream.bit_rate = pixels, 10, 1_000_000
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        for number in numbers:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored(number)), "bgr24")
            frame = frame.reformat(
                format=pixels,
                dst_colorspace="ITU709" if settings.get("colorspace") == 1 else "ITU601",
                dst_color_range="JPEG" if "yuvj" in pixels or settings.get("color_range") == 2 else "MPEG",
            )
            frame.pts, frame.time_base = first + number, Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def jpeg(number):
    return cv2.imencode(".jpg", picture(number))[1].tobytes()
