"""Holds a webcam's focus and exposure during play: left alone, they hunt whenever a hand reaches in."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import cv2
import numpy as np

from calibration.arrays import Array
from vision.sources import macos

LOOK_EVERY_S = 0.5
MOST_DRIFT = 1.3  # in the picture's median brightness, which a hand hardly changes
SAMPLE_STEP_PX = 16
V4L2_MANUAL_EXPOSURE = 1
APPLE_LOCKED = 0

Release = Callable[[], object]
Control = Callable[[], Release | None]  # holds a setting, if the camera allows it, and gives the way to put it back


class Hold:
    """Holds both while the board is in view. The exposure goes back for good once the picture's brightness drifts.

    That is the room's light changing, or one of the many cameras that misreport the exposure that they were using.
    """

    def __init__(self, focus: Control, exposure: Control) -> None:
        self._controls = {"focus": focus, "exposure": exposure}
        self._releases: dict[str, Release | None] = {}
        self._looked_t, self._brightness = -math.inf, 0.0

    def see(self, t: float, picture: Array, board_found: bool) -> None:
        if t - self._looked_t < LOOK_EVERY_S:
            return
        self._looked_t, brightness = t, float(np.median(picture[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX])) + 1
        if not board_found:  # the camera may have been moved
            self.close()
        elif not self._releases:
            self._releases, self._brightness = {name: hold() for name, hold in self._controls.items()}, brightness
        elif not 1 / MOST_DRIFT < brightness / self._brightness < MOST_DRIFT:
            self._controls.pop("exposure", None)
            self._release("exposure")

    def close(self) -> None:
        for name in list(self._releases):
            self._release(name)

    def _release(self, name: str) -> None:
        if release := self._releases.pop(name, None):
            with suppress(cv2.error):  # it has been unplugged, which resets it
                release()


def controls_of(capture: cv2.VideoCapture, backend: int, path: str) -> tuple[Control, Control]:
    """The focus and the exposure."""
    focus, exposure = cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_AUTO_EXPOSURE
    if backend == cv2.CAP_AVFOUNDATION:
        return partial(_hold_on_macos, path, "Focus"), partial(_hold_on_macos, path, "Exposure")
    if backend == cv2.CAP_V4L2:
        return partial(_hold_mode, capture, focus, 0), partial(_hold_mode, capture, exposure, V4L2_MANUAL_EXPOSURE)
    return (
        partial(_hold_value, capture, cv2.CAP_PROP_FOCUS, focus),
        partial(_hold_value, capture, cv2.CAP_PROP_EXPOSURE, exposure),
    )


def _hold_mode(capture: cv2.VideoCapture, mode: int, manual: int) -> Release | None:
    before = capture.get(mode)
    held = before >= 0 and before != manual and capture.set(mode, manual)
    return partial(capture.set, mode, before) if held else None


def _hold_value(capture: cv2.VideoCapture, value: int, automatic: int) -> Release | None:
    """On Windows, setting a value holds it. OpenCV can't read the mode there, and switching it off zeroes the value."""
    now = capture.get(value)
    held = now != -1 and capture.set(value, now)
    return partial(capture.set, automatic, 1) if held else None


def _hold_on_macos(unique_id: str, setting: str) -> Release | None:
    """OpenCV offers neither setting there."""
    apple = macos.av_foundation()
    device = apple.AVCaptureDevice.deviceWithUniqueID_(unique_id) if apple else None
    if not (device and getattr(device, f"is{setting}ModeSupported_")(APPLE_LOCKED)):
        return None

    def set_mode(mode: int) -> None:
        if device.lockForConfiguration_(None)[0]:
            getattr(device, f"set{setting}Mode_")(mode)
            device.unlockForConfiguration()

    before = getattr(device, f"{setting.lower()}Mode")()
    set_mode(APPLE_LOCKED)
    return partial(set_mode, before)
