"""Holds a webcam's focus and exposure during play: left alone, they hunt whenever a hand reaches in."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from platformdirs import user_cache_path

from calibration.arrays import Array
from vision.sources import macos
from vision.sources.cameras import CameraInfo

LOOK_EVERY_S = 0.5
MOST_DRIFT = 1.3  # in the picture's median brightness, which a hand hardly changes
SAMPLE_STEP_PX = 16
V4L2_AUTO_EXPOSURE, V4L2_MANUAL_EXPOSURE, V4L2_APERTURE_PRIORITY = 0, 1, 3
APPLE_LOCKED, APPLE_CONTINUOUS = 0, 2
MARKS = user_cache_path("flickref", appauthor=False) / "held"


class Control(NamedTuple):
    """One of a camera's automatic settings."""

    hold: Callable[[], bool]  # fixes it at its present value; False if it can't be, or the user has fixed it already
    release: Callable[[], object]  # makes it automatic again


class SettingsHold:
    """Holds the focus and the exposure while the board is in view, and releases them when it is closed.

    The exposure is released for good once the picture's brightness drifts. That is the room's light changing, or one of
    the many cameras that misreport the exposure that they were using.

    A camera keeps its settings when a process is killed. So an empty file marks each setting that is held, and the next
    hold on that camera starts by releasing those.
    """

    def __init__(self, capture: cv2.VideoCapture, backend: int, camera: CameraInfo) -> None:
        self._controls = dict(zip(("focus", "exposure"), _controls_of(capture, backend, camera.path), strict=True))
        self._marks = {name: MARKS / f"{camera.key.rpartition('#')[2]}-{name}" for name in self._controls}
        self._held = {name for name, mark in self._marks.items() if os.path.exists(mark)}
        self._looked_t = -math.inf
        self._brightness: float | None = None  # when the hold began
        self.close()

    def update(self, t: float, picture: Array, board_found: bool) -> None:
        """Holds or releases the settings, given the newest picture (height, width, 3) and its time in seconds."""
        if t - self._looked_t < LOOK_EVERY_S:
            return
        self._looked_t, brightness = t, float(np.median(picture[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX])) + 1
        if not board_found:  # the camera may have been moved
            self.close()
        elif self._brightness is None:
            self._brightness = brightness
            for name in self._controls:
                self._hold(name)
        elif not 1 / MOST_DRIFT < brightness / self._brightness < MOST_DRIFT:
            self._release("exposure")
            self._controls.pop("exposure", None)

    def close(self) -> None:
        self._brightness = None
        for name in self._controls:
            self._release(name)

    def _hold(self, name: str) -> None:
        if self._controls[name].hold():
            self._held.add(name)
            with suppress(OSError):
                MARKS.mkdir(parents=True, exist_ok=True)
                self._marks[name].touch()

    def _release(self, name: str) -> None:
        if name in self._held:
            self._held.remove(name)
            with suppress(cv2.error, OSError):  # a camera that has been unplugged has reset itself
                self._controls[name].release()
                self._marks[name].unlink()


def _controls_of(capture: cv2.VideoCapture, backend: int, path: str) -> tuple[Control, Control]:
    """The focus and the exposure."""
    focus, exposure = cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_AUTO_EXPOSURE
    if backend == cv2.CAP_AVFOUNDATION:
        return _macos_control(path, "Focus"), _macos_control(path, "Exposure")
    if backend == cv2.CAP_V4L2:
        return (
            _linux_control(capture, focus, 0, (1,)),
            _linux_control(capture, exposure, V4L2_MANUAL_EXPOSURE, (V4L2_APERTURE_PRIORITY, V4L2_AUTO_EXPOSURE)),
        )
    return (
        _windows_control(capture, cv2.CAP_PROP_FOCUS, focus),
        _windows_control(capture, cv2.CAP_PROP_EXPOSURE, exposure),
    )


def _linux_control(capture: cv2.VideoCapture, mode: int, manual: int, automatic: tuple[int, ...]) -> Control:
    """`automatic` lists the values of `mode` to try, since a camera offers only some of them."""
    return Control(
        hold=lambda: capture.get(mode) not in (-1, manual) and capture.set(mode, manual),
        release=lambda: any(capture.set(mode, value) for value in automatic),
    )


def _windows_control(capture: cv2.VideoCapture, value: int, mode: int) -> Control:
    """Setting the value holds it. OpenCV can't read the exposure's mode there."""
    return Control(
        hold=lambda: (now := capture.get(value)) != -1 and capture.set(value, now),
        release=partial(capture.set, mode, 1),
    )


def _macos_control(unique_id: str, setting: str) -> Control:
    """Goes through AVFoundation, since OpenCV offers neither setting there. `setting` is "Focus" or "Exposure"."""

    def set_mode(mode: int) -> bool:
        apple = macos.av_foundation()
        device = apple.AVCaptureDevice.deviceWithUniqueID_(unique_id) if apple else None
        if not (device and getattr(device, f"is{setting}ModeSupported_")(mode)):
            return False
        if getattr(device, f"{setting.lower()}Mode")() == mode or not device.lockForConfiguration_(None)[0]:
            return False
        getattr(device, f"set{setting}Mode_")(mode)
        device.unlockForConfiguration()
        return True

    return Control(partial(set_mode, APPLE_LOCKED), partial(set_mode, APPLE_CONTINUOUS))
