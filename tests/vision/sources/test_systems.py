"""What differs between Windows, macOS and Linux, against the fakes in webcams.py."""

import sys
from contextlib import closing
from itertools import islice

import numpy as np
import pytest
from cv2 import CAP_DSHOW

from tests.vision.sources.clips import RATE, looks_right
from tests.vision.sources.webcams import EXPOSURE, Webcam, pretend
from vision.sources.cameras import list_cameras
from vision.sources.feed import Lost
from vision.sources.live import open_live
from vision.sources.webcam import WebcamFeed

AUTOMATIC, HELD = {"focus": True, "exposure": True}, {"focus": False, "exposure": False}


@pytest.fixture
def webcam(monkeypatch):
    monkeypatch.setattr("vision.sources.controls.LOOK_EVERY_S", 0)
    return Webcam("Webcam", "usb#1")


def test_macos_finds_a_camera_that_is_plugged_in_late(monkeypatch, webcam):
    webcam.fault = "unplugged"
    pretend(monkeypatch, "darwin", webcam)
    webcam.fault = None
    assert list_cameras() == []
    with open_live("Webcam") as source:
        assert looks_right(next(source).colour())


def test_macos_waits_for_the_users_permission(monkeypatch, webcam):
    macos = pretend(monkeypatch, "darwin", webcam)
    macos.status = 0
    with open_live("Webcam") as source:
        assert macos.status == 3
        assert next(source)


def test_windows_lists_each_camera_once_with_those_that_only_directshow_sees(monkeypatch, webcam):
    virtual = Webcam("OBS Virtual Camera", "", backends=[CAP_DSHOW])
    pretend(monkeypatch, "win32", virtual, webcam, Webcam("Webcam", "usb#2"))
    assert [(each.number, each.name) for each in list_cameras()] == [(0, "Webcam"), (1, "Webcam"), (2, virtual.name)]
    with closing(WebcamFeed("obs").packets()) as packets:
        next(packets)
        assert virtual.open


def test_windows_uses_directshow_and_keeps_mjpeg_at_720p(monkeypatch, webcam):
    pretend(monkeypatch, "win32", webcam)
    next(WebcamFeed("0").packets())
    assert (webcam.backend, webcam.mjpeg, webcam.height) == (CAP_DSHOW, True, 720)


@pytest.mark.parametrize(("dim", "height"), [(False, 480), (True, 720)])
def test_a_camera_with_no_mjpeg_gives_up_size_for_rate_if_that_helps(monkeypatch, webcam, dim, height):
    pretend(monkeypatch, "win32", webcam)
    webcam.has_mjpeg, webcam.dim = False, dim
    next(WebcamFeed("0").packets())
    assert webcam.height == height


def test_windows_without_media_foundation_lists_nothing_and_says_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2_enumerate_cameras", None)  # importing it then fails, as it does there
    assert list_cameras() == []
    with pytest.raises(Lost, match="Media Feature Pack"):
        next(WebcamFeed("0").packets())


@pytest.mark.parametrize("system", ["win32", "darwin", "linux"])
def test_what_a_killed_worker_held_is_released_by_the_next(monkeypatch, webcam, system):
    pretend(monkeypatch, system, webcam)
    feed = WebcamFeed("0")
    feed.board_found = True
    with closing(feed.packets()) as never_released:
        next(never_released)
        assert webcam.automatic == HELD
        next(WebcamFeed("0").packets())
        assert webcam.automatic == AUTOMATIC


def test_linux_gives_frames_the_drivers_times(monkeypatch, webcam):
    pretend(monkeypatch, "linux", webcam)
    times, numbers = zip(*((packet.t, webcam.number) for packet in islice(WebcamFeed("0").packets(), 5)), strict=True)
    assert np.diff(times) == pytest.approx(np.diff(numbers) / RATE, abs=1e-6)


@pytest.mark.parametrize("system", ["win32", "darwin", "linux"])
def test_focus_and_exposure_are_held_once_the_board_is_found_and_put_back(monkeypatch, webcam, system):
    pretend(monkeypatch, system, webcam)
    feed = WebcamFeed("0")
    with closing(feed.packets()) as packets:
        for feed.board_found, wanted in ((False, AUTOMATIC), (True, HELD), (False, AUTOMATIC), (True, HELD)):
            next(packets)
            assert (webcam.automatic, webcam.exposure) == (wanted, EXPOSURE)
    assert webcam.automatic == AUTOMATIC


def test_a_focus_that_the_user_fixed_stays_fixed(monkeypatch, webcam):
    pretend(monkeypatch, "linux", webcam)
    webcam.automatic["focus"], feed = False, WebcamFeed("0")
    feed.board_found = True
    with closing(feed.packets()) as packets:
        next(packets)
    assert webcam.automatic == {"focus": False, "exposure": True}


def test_a_camera_that_goes_dark_when_held_gets_its_exposure_back(monkeypatch, webcam):
    pretend(monkeypatch, "linux", webcam)
    webcam.dark_when_held, feed = True, WebcamFeed("0")
    feed.board_found = True
    with closing(feed.packets()) as packets:
        *_, last = islice(packets, 4)
        assert webcam.automatic == {"focus": False, "exposure": True}
    assert looks_right(last.content.colour())
