"""A camera on this computer, read through OpenCV's native backends."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import cast

import cv2

from calibration.arrays import Array
from referee.model.refusal import Refusal
from vision.sources.cameras import CameraInfo, camera_named
from vision.sources.clock import MatchClock
from vision.sources.controls import Hold, controls_of
from vision.sources.feed import Feed, Lost, Packet, Packets, now_s
from vision.sources.frames import PictureFrame

# Uncompressed, many webcams give 720p only 10 times a second. Media Foundation and AVFoundation choose for themselves.
_FORMAT = (
    (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")),
    (cv2.CAP_PROP_FRAME_WIDTH, 1280),
    (cv2.CAP_PROP_FRAME_HEIGHT, 720),
)
_RATE = (cv2.CAP_PROP_FPS, 30)
_TIMED = (cv2.CAP_V4L2, cv2.CAP_MSMF)  # these give the time of capture, which is steadier than ours of arrival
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
        """Returns if the camera sends nothing at all."""
        # The format limits the sizes, and the size the rates. But DirectShow forgets the format when the rate is set.
        for setting, value in (_RATE, *_FORMAT) if backend == cv2.CAP_DSHOW else (*_FORMAT, _RATE):
            capture.set(setting, value)
        first_s, decoder = None, _Decoder()
        with closing(Hold(*controls_of(capture, backend, camera.path))) as hold:
            for picture in _pictures(capture):
                arrived_s = now_s()
                first_s = first_s or arrived_s
                if arrived_s - first_s >= WARM_UP_S:
                    captured_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if backend in _TIMED else 0
                    t = self._clock.time_of(captured_s if captured_s > 0 else arrived_s, arrived_s)
                    hold.see(t, picture, self.board_found)
                    yield Packet(t, PictureFrame(t, picture), picture.nbytes, decoder)
        if first_s:
            raise Lost(f"{camera.name} has stopped sending pictures. Check its cable.")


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
        read, picture = capture.read()
        failures = 0 if read else failures + 1
        if read:
            yield picture


def _why_closed(camera: CameraInfo) -> str:
    device = f"/dev/video{camera.number}"
    if os.path.exists(device) and not os.access(device, os.R_OK | os.W_OK):
        return f"You have no permission to use {camera.name}. Join the group `video`, then log in again."
    return _WONT_OPEN.get(sys.platform, "{name} is busy. " + _BUSY).format(name=camera.name)
