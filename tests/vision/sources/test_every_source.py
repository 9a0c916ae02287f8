"""One suite for every source, through the real FFmpeg and real sockets."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from flickref.live.probe import _probe
from referee.model.observed import Gap
from tests.vision.sources.clips import HEIGHT, RATE, WIDTH, looks_right, number_of, write
from tests.vision.sources.servers import PASSWORD, MjpegServer, RtspServer, TransportStreamServer
from tests.vision.sources.webcams import Webcam, plug_in
from vision.sources.live import open_live
from vision.sources.recording import Recording

DEVICES = ["webcam", "mjpeg", "rtsp"]
SERVERS = {"mjpeg": MjpegServer, "rtsp": RtspServer, "ts": TransportStreamServer}


@pytest.fixture
def device(request, monkeypatch, tmp_path):
    if request.param in SERVERS:
        with closing(SERVERS[request.param]()) as server:
            yield server
    elif request.param == "webcam":
        webcam = Webcam("Webcam", "port 1")
        webcam.address = "0"
        plug_in(monkeypatch, webcam)
        yield webcam
        webcam.fault = "unplugged"
    else:
        yield SimpleNamespace(address=str(write(tmp_path / "clip.mp4", range(45))))


def trouble_of(source):
    for _ in range(1000):
        if trouble := source.health.trouble:
            return trouble
        time.sleep(0.02)
    raise AssertionError("the source never said that anything was wrong")


def assert_sound(frames):
    assert all(frame.size_px == (WIDTH, HEIGHT) and looks_right(frame.colour()) for frame in frames)
    assert all(a.t < b.t and number_of(a) != number_of(b) for a, b in pairwise(frames))
    assert frames[0].grey()[40, 280] > frames[0].grey()[100, 280] + 50
    assert frames[0].colour((16, 16, 64, 64), 2).shape == (24, 24, 3)


def test_a_recording_gives_sound_frames(tmp_path):
    assert_sound(list(Recording(write(tmp_path / "clip.mp4"))))


@pytest.mark.parametrize("device", [*DEVICES, "ts", "file"], indirect=True)
def test_a_live_source_gives_sound_frames_from_the_time_asked_for_and_ends_when_closed(device):
    with open_live(device.address, start_t=0.5) as source:
        frames = [frame for frame in islice(source, 10) if not isinstance(frame, Gap)]
        assert source.health.size_px == (WIDTH, HEIGHT)
        assert "320 by 192" in source.health.advice[0]

    assert_sound(frames)
    assert 0.5 <= frames[0].t < 0.6
    assert list(source) == []


@pytest.mark.parametrize(
    ("device", "fault"),
    [(device, fault) for device in DEVICES for fault in ("unplugged", "stalled")]
    + [("webcam", "frozen"), ("mjpeg", "frozen")],
    indirect=["device"],
)
def test_a_fault_is_told_and_outlasted_and_leaves_a_gap(device, fault, monkeypatch):
    monkeypatch.setattr("vision.sources.live.SILENT_S", 1.2)
    monkeypatch.setattr("vision.sources.stream.READ_S", 1.0)
    monkeypatch.setattr("vision.sources.stream.FROZEN_S", 0.5)
    monkeypatch.setattr("vision.sources.webcam.WebcamFeed.frozen_s", 0.5)
    with ThreadPoolExecutor(1) as reader, open_live(device.address) as source:
        before = next(source)
        device.fault = fault
        reading = reader.submit(lambda: (next(item for item in source if isinstance(item, Gap)), next(source)))
        trouble = trouble_of(source)
        device.fault = None
        gap, after = reading.result(20)

    assert before.t <= gap.t < gap.end_t == after.t
    assert looks_right(after.colour())
    assert PASSWORD not in trouble + gap.cause
    assert ("frozen" in gap.cause) == (fault == "frozen")


@pytest.mark.parametrize("device", DEVICES, indirect=True)
def test_closing_frees_a_reader_that_waits_on_a_silent_device(device):
    device.fault = "stalled"
    source = open_live(device.address)
    threading.Timer(0.1, source.close).start()

    assert list(source) == []


@pytest.mark.parametrize("device", ["file"], indirect=True)
def test_a_file_plays_whole_and_no_faster_than_its_own_pace(device):
    began = time.monotonic()
    with open_live(device.address) as source:
        played = [(frame.t, time.monotonic() - began) for frame in source]

    assert [t for t, _ in played] == pytest.approx([number / RATE for number in range(45)], abs=1e-4)
    assert all(t <= shown_s + 0.02 for t, shown_s in played)


@pytest.mark.parametrize("device", ["file"], indirect=True)
@pytest.mark.parametrize(("start_t", "numbers"), [(1.4, [42, 43, 44]), (9, [])])
def test_a_resumed_file_goes_on_from_where_it_was(device, start_t, numbers):
    with open_live(device.address, start_t) as source:
        assert [number_of(frame) for frame in source] == numbers


def test_a_file_can_be_resumed_long_after_a_key_frame():
    with open_live(str(Path(__file__).parents[3] / "sample_videos" / "rendered-crokinole.mp4"), 7.0) as source:
        assert next(iter(source)).t == pytest.approx(7.0)
        assert source.failure is None


@pytest.mark.parametrize("device", ["mjpeg"], indirect=True)
@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (PASSWORD, "guess", "password"),
        ("/video", "/other", "no stream"),
        ("/video", "/", "gives no video"),
        ("/video", "/snapshot", "gives no video"),
    ],
)
def test_a_wrong_address_is_explained(device, right, wrong, words):
    with open_live(device.address.replace(right, wrong)) as source:
        assert words in trouble_of(source)


@pytest.mark.parametrize("device", ["mjpeg"], indirect=True)
def test_a_first_look_outwaits_a_stream_that_is_slow_to_start_but_not_one_that_has_failed(device, monkeypatch):
    monkeypatch.setattr("flickref.live.probe.RETRYING_S", 0.1)
    monkeypatch.setattr("vision.sources.live.SILENT_S", 0.1)
    assert "password" in _probe(device.address.replace(PASSWORD, "guess")).trouble
    device.fault = "stalled"
    threading.Timer(0.5, setattr, (device, "fault", None)).start()
    assert _probe(device.address).jpeg
