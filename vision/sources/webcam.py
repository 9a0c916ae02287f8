"""A camera on this computer, read through OpenCV's native backends."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import cast

import cv2
import numpy as np

from calibration.arrays import Array
from referee.model.refusal import Refusal
from vision.sources.cameras import CameraInfo, camera_named
from vision.sources.clock import MatchClock
from vision.sources.controls import SettingsHold
from vision.sources.feed import Feed, Lost, Packet, Packets, now_s
from vision.sources.frames import PictureFrame, Size
from vision.sources.health import LEAST_RATE

MJPEG = cv2.VideoWriter.fourcc(*"MJPG")  # uncompressed, many webcams give 720p only 5 to 10 times a second
RATE = 30
SIZES_PX = ((1280, 720), (960, 540), (640, 480))  # the best first; a camera gives its nearest to each
TIMED_FRAMES = 6  # enough to tell 10 frames a second from 30
WARM_UP_S = 0.5  # the first pictures are black or glaring, until the automatic exposure has settled
MOST_FAILED_READS = 3  # a waking camera, or one torn JPEG, fails a read without being lost
JPEG_QUALITY = 88

_BUSY = "Close any other program that uses it, such as a video call or another flickref."
_BANDWIDTH = "Two cameras on one USB port or hub can exceed its bandwidth: plug each into its own side of the laptop."
_WONT_OPEN = {
    "darwin": "macOS has not let flickref use {name}. In System Settings, under Privacy & Security, Camera, "
    "allow Terminal, then start flickref again.",
    "win32": "{name} is busy or barred. " + _BUSY + " In Settings, under Privacy, Camera, allow desktop apps.",
}


class WebcamFeed(Feed):
    when_slow = "Add light, since cameras slow down in a dim room, and give the camera a USB port of its own."

    def __init__(self, address: str, start_t: float = 0.0) -> None:
        self._address, self._clock = address, MatchClock(start_t)
        self._size_px: Size | None = None  # chosen once, so that the board's fit still holds after a reconnection

    def packets(self) -> Packets:
        try:
            camera = camera_named(self._address)
        except Refusal as missing:
            raise Lost(str(missing)) from None
        self._address = camera.key  # after an unplug, its number may be another board's camera
        self._clock.connect()
        trouble = _why_closed(camera)
        for backend, index in camera.indices.items():
            capture = cv2.VideoCapture(index, backend)
            try:
                if capture.isOpened():
                    yield from self._read(capture, backend, camera)
                    trouble = f"{camera.name} opens, but sends no picture. {_BUSY} {_BANDWIDTH}"
            except cv2.error:
                trouble = f"{camera.name} has failed. Unplug it, and plug it in again."
            finally:
                capture.release()
        raise Lost(trouble)

    def _read(self, capture: cv2.VideoCapture, backend: int, camera: CameraInfo) -> Packets:
        """Yields the pictures until they stop, and then raises `Lost`. Returns if the camera sends none at all."""
        first_s, decoder = None, _Decoder()
        with closing(SettingsHold(capture, backend, camera)) as hold:
            _ask_for(capture, backend, self._size_px or SIZES_PX[0])
            self._size_px = self._size_px or _fast_enough_size(capture, backend)
            for picture in _pictures(capture):
                arrived_s = now_s()
                first_s = first_s or arrived_s
                if arrived_s - first_s >= WARM_UP_S:
                    # Linux gives the time of capture, which is steadier than our time of arrival.
                    captured_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if backend == cv2.CAP_V4L2 else 0
                    t = self._clock.time_of(captured_s if captured_s > 0 else arrived_s, arrived_s)
                    hold.update(t, picture, self.board_found)
                    yield Packet(t, PictureFrame(t, picture), picture.nbytes, decoder)
        if first_s:
            raise Lost(f"{camera.name} has stopped sending pictures. Check its cable.")


def _ask_for(capture: cv2.VideoCapture, backend: int, size_px: Size) -> None:
    """Asks for MJPEG at this size and `RATE`, in the order that the backend needs."""
    format_, rate = (cv2.CAP_PROP_FOURCC, MJPEG), (cv2.CAP_PROP_FPS, RATE)
    size = (cv2.CAP_PROP_FRAME_WIDTH, size_px[0]), (cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])
    # The format limits the sizes, and the size the rates. But DirectShow forgets the format when either is set.
    for setting, value in (rate, *size, format_) if backend == cv2.CAP_DSHOW else (format_, *size, rate):
        capture.set(setting, value)


def _fast_enough_size(capture: cv2.VideoCapture, backend: int) -> Size | None:
    """Leaves the camera at the largest size at which its pictures come fast enough, and gives that size.

    Only a camera with no MJPEG is slowed by its size. If no size helps, the room is dim, and the largest is kept. None
    means that the camera sends nothing.
    """
    if backend == cv2.CAP_AVFOUNDATION or capture.get(cv2.CAP_PROP_FOURCC) == MJPEG:
        return SIZES_PX[0]
    for size_px, next_px in zip(SIZES_PX, (*SIZES_PX[1:], SIZES_PX[0]), strict=True):
        arrivals_s = [now_s() for _ in islice(_pictures(capture), TIMED_FRAMES)]
        if len(arrivals_s) < TIMED_FRAMES:
            return None
        if np.median(np.diff(arrivals_s)) <= 1 / LEAST_RATE:
            return size_px
        _ask_for(capture, backend, next_px)
    return SIZES_PX[0]


def compressed(packet: Packet) -> Packet:
    """A webcam's picture as a JPEG, for a long wait. Any other packet is compressed already."""
    if not isinstance(packet.content, PictureFrame):
        return packet
    jpeg = cv2.imencode(".jpg", packet.content.picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
    return replace(packet, content=(packet.t, jpeg), size_bytes=jpeg.nbytes)


class _Decoder:
    def decode(self, contents: Iterable[PictureFrame | tuple[float, Array] | None]) -> Iterator[PictureFrame | None]:
        for content in contents:
            if isinstance(content, tuple):
                t, jpeg = content
                yield PictureFrame(t, cast(Array, cv2.imdecode(jpeg, cv2.IMREAD_COLOR)))
            else:
                yield content


def _pictures(capture: cv2.VideoCapture) -> Iterator[Array]:
    failures = 0
    while failures < MOST_FAILED_READS:
        # On Windows, `read` calls a busy camera's black picture a success.
        read, picture = capture.retrieve() if capture.grab() else (False, None)
        failures = 0 if read else failures + 1
        if read:
            yield cast(Array, picture)


def _why_closed(camera: CameraInfo) -> str:
    device = f"/dev/video{camera.number}"
    if os.path.exists(device) and not os.access(device, os.R_OK | os.W_OK):
        return f"You have no permission to use {camera.name}. Join the group `video`, then log in again."
    return _WONT_OPEN.get(sys.platform, "{name} is busy. " + _BUSY).format(name=camera.name)
