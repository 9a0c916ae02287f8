from itertools import islice

import cv2
import pytest

from referee.refusal import Refusal
from tests.sources.servers import Webcam, plug_in
from vision.sources import cameras
from vision.sources.address import Kind, kind_of, shown, stream_url
from vision.sources.cameras import CameraFeed, camera_named, list_cameras
from vision.sources.feed import Lost


@pytest.fixture
def webcams(monkeypatch):
    plugged = [Webcam("Lid Camera", "lid"), Webcam("USB Cam", "left"), Webcam("USB Cam", "right")]
    plug_in(monkeypatch, *plugged)
    return plugged


def test_a_camera_is_found_by_number_name_or_key(webcams):
    lid, _, right = list_cameras()

    assert [camera_named(address) for address in ("2", "/dev/video2", right.key, "lid")] == [right, right, right, lid]
    with pytest.raises(Refusal, match=r"Several.*1 \(USB Cam\), 2 \(USB Cam\)"):
        camera_named("usb cam")
    with pytest.raises(Refusal, match="not connected"):
        camera_named("7")


def test_two_cameras_of_one_model_never_swap(webcams):
    _, left, right = webcams
    feed = CameraFeed("1")
    next(feed.frames())
    left.fault = "unplugged"  # which makes the right one number 1

    with pytest.raises(Lost, match="not connected"):
        next(feed.frames())
    assert not right.settings


def test_on_linux_a_key_follows_the_port_and_not_the_number(monkeypatch, tmp_path):
    monkeypatch.setattr(cameras, "PORTS", tmp_path)
    keys = set()
    for device in ("video0", "video2"):
        (tmp_path / "usb-port-1").unlink(missing_ok=True)
        (tmp_path / "usb-port-1").symlink_to(tmp_path / "dev" / device)
        plug_in(monkeypatch, Webcam("USB Cam", str(tmp_path.resolve() / "dev" / device)))
        keys.add(list_cameras()[0].key)

    assert len(keys) == 1


def test_mjpeg_is_asked_for_before_the_size_and_the_rate_and_the_camera_is_let_go(webcams):
    frames = CameraFeed("0").frames()
    assert len(list(islice(frames, 2))) == 2
    frames.close()

    assert webcams[0].settings[0] == (cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
    assert webcams[0].settings[-1] == (cv2.CAP_PROP_FPS, 30)
    assert not webcams[0].open


@pytest.mark.parametrize(
    ("system", "fault", "words"),
    [
        ("linux", "busy", "Lid Camera is busy"),
        ("darwin", "busy", "Privacy & Security"),
        ("win32", "busy", "allow desktop apps"),
        ("linux", "starved", "bandwidth"),
    ],
)
def test_a_camera_that_gives_nothing_says_why(webcams, monkeypatch, system, fault, words):
    monkeypatch.setattr("sys.platform", system)
    webcams[0].fault = fault

    with pytest.raises(Lost, match=words):
        next(CameraFeed("0").frames())


def test_a_device_that_may_not_be_opened_says_so(webcams, monkeypatch):
    monkeypatch.setattr("os.path.exists", lambda path: True)
    monkeypatch.setattr("os.access", lambda path, mode: False)
    webcams[0].fault = "busy"

    with pytest.raises(Lost, match="no permission"):
        next(CameraFeed("0").frames())


@pytest.mark.parametrize(
    ("kind", "addresses"),
    [
        (Kind.CAMERA, ["0", "/dev/video2", "USB2.0 HD UVC WebCam", "Cam 2.0", "A/V Grabber #0a1b2c"]),
        (Kind.STREAM, ["rtsp://127.0.0.1/a", "127.0.0.1:8080/video"]),
        (Kind.FILE, ["final.MP4", "clips/final", r"C:\clips\final"]),
    ],
)
def test_an_address_says_what_kind_of_source_it_is(kind, addresses):
    assert {kind_of(address) for address in addresses} == {kind}


@pytest.mark.parametrize(
    ("address", "safe"),
    [
        ("rtsp://admin:hunter2@127.0.0.1:554/a", "rtsp://admin:***@127.0.0.1:554/a"),
        ("rtsp://admin:hu@n/ter#2@127.0.0.1/a", "rtsp://admin:***@127.0.0.1/a"),
        ("admin:hunter2@127.0.0.1/a", "admin:***@127.0.0.1/a"),
        ("http://127.0.0.1/v?user=a&pwd=hunter2&size=2", "http://127.0.0.1/v?user=a&pwd=***&size=2"),
        ("http://127.0.0.1:8080/video", "http://127.0.0.1:8080/video"),
    ],
)
def test_a_password_is_never_shown(address, safe):
    assert shown(address) == safe


@pytest.mark.parametrize(
    "address", ["file://a:hunter2@/x", "rtsp://a:hunter2#@127.0.0.1/", "http://", "127.0.0.1:80/v"]
)
def test_an_address_that_can_never_work_is_refused_without_its_password(address):
    with pytest.raises(Refusal) as refusal:
        stream_url(address)

    assert "hunter2" not in str(refusal.value)
