"""Webcams behind OpenCV's interface, which behave as its backends' sources and Apple's documents say."""

import sys
import threading
from itertools import islice
from types import SimpleNamespace

import cv2
import cv2_enumerate_cameras
from cv2 import CAP_AVFOUNDATION, CAP_DSHOW, CAP_MSMF, CAP_V4L2

from tests.vision.sources.clips import RATE, picture
from tests.vision.sources.servers import Device

INTERFACES = {CAP_MSMF: r"#{e5323777}\global", CAP_DSHOW: r"#{65e8773d}\global"}
EXPOSURE = -6
SLOWNESS = 3


class Webcam(Device):
    """Its `fault` may also be "busy", or "starved" of USB bandwidth. Uncompressed, only 480 lines come at full rate."""

    def __init__(self, name, port, backends=(CAP_V4L2, CAP_MSMF, CAP_DSHOW, CAP_AVFOUNDATION)):
        super().__init__()
        self.name, self.port, self.backends = name, port, backends
        self.settings, self.open, self.has_mjpeg, self.dim = [], False, True, False
        self.automatic, self.exposure, self.dark_when_held = {"focus": True, "exposure": True}, EXPOSURE, False

    def capture(self, backend):
        # OpenCV's headless wheel has no Media Foundation. DirectShow opens a busy camera, and then gets nothing.
        self.open = backend != CAP_MSMF and (self.fault != "busy" or backend == CAP_DSHOW)
        self.backend, self.mjpeg, self.height, numbers = backend, False, 480, self.numbers()

        def retrieve():
            slow = self.dim or (self.height > 480 and not self.mjpeg and backend != CAP_AVFOUNDATION)
            frames = 0 if self.fault in ("starved", "busy") else SLOWNESS if slow else 1
            number = [None, *islice(numbers, frames)][-1]
            dark = self.dark_when_held and not self.automatic["exposure"]
            return (False, None) if number is None else (True, picture(number) // (3 if dark else 1))

        def read():
            got, image = retrieve()
            return (True, 0 * picture()) if backend == CAP_DSHOW and not got else (got, image)

        return SimpleNamespace(
            isOpened=lambda: self.open,
            set=self._set,
            get=self._get,
            grab=lambda: self.fault != "unplugged",
            retrieve=retrieve,
            read=read,
            release=lambda: setattr(self, "open", False),
        )

    def _get(self, setting):
        if setting == cv2.CAP_PROP_FOURCC:
            return float(cv2.VideoWriter.fourcc(*("MJPG" if self.mjpeg else "YUY2")))
        if setting == cv2.CAP_PROP_POS_MSEC:
            return 1000 + 1000 * self.number / RATE if self.backend == CAP_V4L2 else -1
        if self.backend == CAP_V4L2:
            modes = {cv2.CAP_PROP_AUTOFOCUS: ("focus", 1, 0), cv2.CAP_PROP_AUTO_EXPOSURE: ("exposure", 3, 1)}
            name, on, off = modes[setting]
            return on if self.automatic[name] else off
        return {cv2.CAP_PROP_FOCUS: 30, cv2.CAP_PROP_EXPOSURE: self.exposure}.get(setting, 0)  # never the mode

    def _set(self, setting, value):
        self.settings.append((setting, value))
        match setting:
            case cv2.CAP_PROP_FOURCC:
                self.mjpeg = self.has_mjpeg
            case cv2.CAP_PROP_FRAME_HEIGHT:
                self.height, self.mjpeg = value, self.mjpeg and self.backend != CAP_DSHOW
            case cv2.CAP_PROP_FPS if self.backend == CAP_DSHOW:
                self.mjpeg = False
            case _ if self.backend == CAP_AVFOUNDATION:
                return False
            case cv2.CAP_PROP_AUTOFOCUS | cv2.CAP_PROP_FOCUS:
                self.automatic["focus"] = setting == cv2.CAP_PROP_AUTOFOCUS and bool(value)
            case cv2.CAP_PROP_AUTO_EXPOSURE if self.backend == CAP_V4L2:
                self.automatic["exposure"] = value == 3
            case cv2.CAP_PROP_AUTO_EXPOSURE | cv2.CAP_PROP_EXPOSURE:
                self.automatic["exposure"] = setting == cv2.CAP_PROP_AUTO_EXPOSURE and bool(value)
                self.exposure = EXPOSURE if self.automatic["exposure"] else value
        return True


def plug_in(monkeypatch, *webcams, known=lambda webcam: True):
    """Like a real system, it numbers whichever cameras are there from 0."""

    def present(backend):
        return [each for each in webcams if each.fault != "unplugged" and backend in each.backends and known(each)]

    def listed(backend):
        return [
            SimpleNamespace(index=index, name=each.name, path=each.port and each.port + INTERFACES.get(backend, ""))
            for index, each in enumerate(present(backend))
        ]

    monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", listed)
    monkeypatch.setattr("vision.sources.webcam.WARM_UP_S", 0.05)
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, backend: present(backend)[index].capture(backend))


class Macos:
    """Stands in for the AVFoundation module. News of cameras, and the user's answer, need the main run loop."""

    AVMediaTypeVideo = "vide"

    def __init__(self, webcams):
        self.webcams, self.status, self.answer = webcams, 3, None
        self.known = {each for each in webcams if each.fault != "unplugged"}
        self.NSDate = SimpleNamespace(dateWithTimeIntervalSinceNow_=float)
        self.NSRunLoop = SimpleNamespace(mainRunLoop=lambda: SimpleNamespace(runUntilDate_=self._run_loop))
        self.AVCaptureDevice = SimpleNamespace(
            authorizationStatusForMediaType_=lambda kind: self.status,
            requestAccessForMediaType_completionHandler_=lambda kind, answer: setattr(self, "answer", answer),
            deviceWithUniqueID_=self._device,
        )

    def _run_loop(self, until):
        assert threading.current_thread() is threading.main_thread()
        self.known = {each for each in self.webcams if each.fault != "unplugged"}
        if self.answer:
            self.status = 3
            self.answer(True)

    def _device(self, port):
        automatic = next(each for each in self.webcams if each.port == port).automatic
        device = SimpleNamespace(lockForConfiguration_=lambda error: (True, None), unlockForConfiguration=lambda: None)
        for name in automatic:
            setattr(device, f"is{name.title()}ModeSupported_", lambda mode: True)
            setattr(device, f"{name}Mode", lambda name=name: 2 if automatic[name] else 0)
            setattr(device, f"set{name.title()}Mode_", lambda mode, name=name: automatic.update({name: mode == 2}))
        return device


def pretend(monkeypatch, system, *webcams):
    macos = Macos(webcams)
    monkeypatch.setattr("sys.platform", system)
    monkeypatch.setitem(sys.modules, "AVFoundation", macos)
    plug_in(monkeypatch, *webcams, known=lambda each: system != "darwin" or (each in macos.known and macos.status == 3))
    return macos
