"""What cameras need on macOS beyond OpenCV. On other systems these do nothing."""

import sys
import threading
import time
from importlib import import_module
from types import ModuleType

ANSWER_S = 45.0  # for a person to answer the system's question
NOT_YET_ASKED = 0  # AVAuthorizationStatusNotDetermined
RUN_LOOP_S = 0.02


def av_foundation() -> ModuleType | None:
    return import_module("AVFoundation") if sys.platform == "darwin" else None


def notice_cameras() -> None:
    """Runs the main thread's run loop for a moment. Only then does macOS tell of cameras that come and go."""
    if threading.current_thread() is threading.main_thread() and (apple := av_foundation()):
        apple.NSRunLoop.mainRunLoop().runUntilDate_(apple.NSDate.dateWithTimeIntervalSinceNow_(RUN_LOOP_S))


def ask_for_the_camera() -> None:
    """Asks the user for the camera, the first time, and waits. OpenCV would ask, and fail without waiting."""
    if not (apple := av_foundation()):
        return
    devices, video = apple.AVCaptureDevice, apple.AVMediaTypeVideo
    if devices.authorizationStatusForMediaType_(video) == NOT_YET_ASKED:
        answered, deadline_s = threading.Event(), time.monotonic() + ANSWER_S
        devices.requestAccessForMediaType_completionHandler_(video, lambda _granted: answered.set())
        while not answered.wait(RUN_LOOP_S) and time.monotonic() < deadline_s:
            notice_cameras()
