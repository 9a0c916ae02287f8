"""The cameras on this computer, and the names that people give them."""

import os
import sys
import zlib
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import cv2

from referee.model.refusal import Refusal

# On Windows, Media Foundation's list gives cameras their numbers and keys, and DirectShow's adds virtual ones, such as
# OBS's. Only DirectShow opens them: OpenCV's headless wheel has no Media Foundation.
BACKENDS = {"win32": (cv2.CAP_MSMF, cv2.CAP_DSHOW), "darwin": (cv2.CAP_AVFOUNDATION,)}
PORTS = Path("/dev/v4l/by-path")
CANNOT_LIST = (
    "flickref can't look for webcams, because Windows lacks a part that it needs. Add the Media Feature Pack in "
    "Settings, under Optional features, or install Microsoft's Visual C++ Redistributable. A phone works without them."
)


@dataclass(frozen=True)
class CameraInfo:
    number: int  # changes as cameras come and go
    name: str
    key: str  # the name and a mark of the USB port: it lasts, and tells two cameras of one model apart
    path: str
    indices: dict[int, int]  # what OpenCV calls it, in each backend that can open it


def listing_trouble() -> str | None:
    """Why no camera can be listed, if so. The library needs MF.dll, which Windows' N editions lack."""
    try:
        import_module("cv2_enumerate_cameras")
    except ImportError:
        return CANNOT_LIST
    return None


def list_cameras() -> list[CameraInfo]:
    """Those that are connected now, or none if there is `listing_trouble`."""
    if listing_trouble():
        return []
    from cv2_enumerate_cameras import enumerate_cameras

    cameras: dict[tuple[str, str], CameraInfo] = {}
    for rank, backend in enumerate(BACKENDS.get(sys.platform, (cv2.CAP_V4L2,))):
        for each in sorted(enumerate_cameras(backend), key=lambda camera: camera.index):
            path = each.path or ""
            device = each.name, path.casefold().partition("#{")[0]  # on Windows, the rest names the interface
            number = len(cameras) if rank else each.index
            new = CameraInfo(number, each.name, f"{each.name} #{_port_mark(path)}", path, {})
            camera = cameras.setdefault(device, new)
            if backend != cv2.CAP_MSMF:
                camera.indices.setdefault(backend, each.index)
    return list(cameras.values())


def camera_named(address: str) -> CameraInfo:
    """The camera with this number, key, name or part of a name."""
    if trouble := listing_trouble():
        raise Refusal(trouble)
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


def _port_mark(path: str) -> str:
    """Six hex digits that stand for a device's USB port or serial number.

    Windows and macOS have those in its path. Linux numbers devices in order of arrival, so its port's link is used.
    """
    links = sorted(link.name for link in PORTS.glob("*") if link.resolve() == Path(path))
    return f"{zlib.crc32(os.fsencode(links[0] if links else path)) & 0xFFFFFF:06x}"
