from itertools import islice
from urllib.parse import unquote, urlsplit

import cv2
import pytest

from referee.model.refusal import Refusal
from tests.vision.sources.webcams import Webcam, plug_in, pretend
from vision.sources import cameras
from vision.sources.address import Kind, kind_of, shown, stream_url
from vision.sources.cameras import camera_named, list_cameras
from vision.sources.feed import Lost
from vision.sources.webcam import WebcamFeed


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
    feed = WebcamFeed("1")
    next(feed.packets())
    left.fault = "unplugged"  # which makes the right one number 1

    with pytest.raises(Lost, match="not connected"):
        next(feed.packets())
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
    frames = WebcamFeed("0").packets()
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
        ("win32", "busy", "Close any other program"),
        ("linux", "starved", "bandwidth"),
    ],
)
def test_a_camera_that_gives_nothing_says_why(webcams, monkeypatch, system, fault, words):
    pretend(monkeypatch, system, *webcams)
    webcams[0].fault = fault

    with pytest.raises(Lost, match=words):
        next(WebcamFeed("0").packets())


def test_a_device_that_may_not_be_opened_says_so(webcams, monkeypatch):
    monkeypatch.setattr("os.path.exists", lambda path: True)
    monkeypatch.setattr("os.access", lambda path, mode: False)
    webcams[0].fault = "busy"

    with pytest.raises(Lost, match="no permission"):
        next(WebcamFeed("0").packets())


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


@pytest.mark.parametrize("password", ["2024#club", "2024/club", "20?24", "a@b", "a@b#c", "50%", "a b", "é"])
def test_a_password_is_taken_as_it_is_typed(password):
    parts = urlsplit(stream_url(f"http://admin:{password}@127.0.0.1:81/video"))
    assert (parts.username, unquote(parts.password), parts.port, parts.path) == ("admin", password, 81, "/video")


@pytest.mark.parametrize("place", ["127.0.0.1:81", "localhost:81", "admin:a%23b@127.0.0.1"])
def test_an_at_sign_in_the_path_is_no_password(place):
    assert stream_url(f"http://{place}/video?user=a@b") == f"http://{place}/video?user=a@b"


@pytest.mark.parametrize(
    "address", ["file://a:hunter2@/x", "rtsp://a:hunter2#@127.0.0.1:x/", "http://", "127.0.0.1:80/v"]
)
def test_an_address_that_can_never_work_is_refused_without_its_password(address):
    with pytest.raises(Refusal) as refusal:
        stream_url(address)

    assert "hunter2" not in str(refusal.value)
