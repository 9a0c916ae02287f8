"""The cameras on this computer, read through OpenCV's native backends."""

import os
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from referee.refusal import Refusal
from vision.sources.feed import FROZEN_S, Frames, Lost, now_s
from vision.sources.frames import PictureFrame

BACKEND = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
# In this order: the format limits the sizes, and the size limits the rates. Uncompressed, many webcams give 720p only
# 10 times a second. Media Foundation and AVFoundation choose the format themselves, from the size and the rate.
WISHES = (
    (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")),
    (cv2.CAP_PROP_FRAME_WIDTH, 1280),
    (cv2.CAP_PROP_FRAME_HEIGHT, 720),
    (cv2.CAP_PROP_FPS, 30),
)
WARM_UP_S = 0.5  # the first pictures are black or glaring, until the automatic exposure has settled
MOST_FAILED_READS = 3  # a waking camera, or one torn JPEG, fails a read without being lost
PORTS = Path("/dev/v4l/by-path")

_BUSY = "Close any other program that uses it, such as a video call or another flickref."
_BANDWIDTH = "Two cameras on one USB port or hub can exceed its bandwidth: plug each into its own side of the laptop."
_WONT_OPEN = {
    "darwin": "macOS has not let flickref use {name}. In System Settings, under Privacy & Security, Camera, "
    "allow your terminal program, then start flickref again.",
    "win32": "{name} is busy or barred. " + _BUSY + " In Settings, under Privacy, Camera, allow desktop apps.",
}


@dataclass(frozen=True)
class CameraInfo:
    number: int  # changes as cameras come and go
    name: str
    key: str  # the name and a mark of the USB port: it lasts, and tells two cameras of one model apart


def list_cameras() -> list[CameraInfo]:
    found = sorted(enumerate_cameras(BACKEND), key=lambda camera: camera.index)
    return [CameraInfo(each.index, each.name, f"{each.name} #{_port_mark(each.path or '')}") for each in found]


def camera_named(address: str) -> CameraInfo:
    """The camera with this number, key, name or part of a name."""
    cameras, wanted = list_cameras(), address.removeprefix("/dev/video").casefold()
    matches = [each for each in cameras if wanted in (str(each.number), each.key.casefold(), each.name.casefold())]
    if not matches and not wanted.isdecimal():
        matches = [each for each in cameras if wanted in each.name.casefold()]
    if len(matches) == 1:
        return matches[0]
    listed = ", ".join(f"{each.number} ({each.name})" for each in matches or cameras)
    if matches:
        raise Refusal(f'Several cameras fit "{address}". Give a number: {listed}.')
    others = f", or choose one of: {listed}" if cameras else ""
    raise Refusal(f'The camera "{address}" is not connected. Plug it into the USB port where it was{others}.')


class CameraFeed:
    frozen_s = FROZEN_S

    def __init__(self, address: str) -> None:
        self._address = address

    def frames(self) -> Frames:
        try:
            camera = camera_named(self._address)
        except Refusal as missing:
            raise Lost(str(missing)) from None
        self._address = camera.key  # after an unplug, its number may be another board's camera
        capture = cv2.VideoCapture(camera.number, BACKEND)
        try:
            if not capture.isOpened():
                raise Lost(_why_closed(camera))
            for setting, value in WISHES:
                capture.set(setting, value)
            yield from _read(capture, camera.name)
        except cv2.error:
            raise Lost(f"{camera.name} has failed. Unplug it, and plug it in again.") from None
        finally:
            capture.release()


def _read(capture: cv2.VideoCapture, name: str) -> Frames:
    first_s, failures = None, 0
    while failures < MOST_FAILED_READS:
        read, picture = capture.read()
        failures = 0 if read else failures + 1
        if read:
            first_s = first_s or now_s()
            if now_s() - first_s >= WARM_UP_S:
                # The driver's time of capture is steadier than ours of arrival, but only V4L2 promises one.
                captured_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if BACKEND == cv2.CAP_V4L2 else 0
                yield PictureFrame(captured_s if captured_s > 0 else now_s(), picture)
    if first_s:
        raise Lost(f"{name} has stopped sending pictures. Check its cable.")
    raise Lost(f"{name} opens, but sends no picture. {_BUSY} {_BANDWIDTH}")


def _why_closed(camera: CameraInfo) -> str:
    device = f"/dev/video{camera.number}"
    if os.path.exists(device) and not os.access(device, os.R_OK | os.W_OK):
        return f"You have no permission to use {camera.name}. Join the group `video`, then log in again."
    return _WONT_OPEN.get(sys.platform, "{name} is busy. " + _BUSY).format(name=camera.name)


def _port_mark(path: str) -> str:
    """Windows and macOS name a device by its port or serial number. Linux numbers them in order of arrival."""
    links = sorted(link.name for link in PORTS.glob("*") if link.resolve() == Path(path))
    return f"{zlib.crc32(os.fsencode(links[0] if links else path)) & 0xFFFFFF:06x}"
