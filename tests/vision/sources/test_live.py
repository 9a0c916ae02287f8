"""Clocks, sleep and a slow reader, played from a script so that no test waits."""

import math
import threading
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from referee.model.observed import Gap
from tests.vision.sources.clips import RATE, looks_right, number_of, picture, write
from vision.sources import backlog, live, played, webcam
from vision.sources.clock import MatchClock
from vision.sources.feed import Feed, Lost, Packet
from vision.sources.frames import PictureFrame
from vision.sources.live import LiveSource, open_live

PICTURES = [picture(number) for number in range(140)]


class Script(Feed):
    """A webcam whose connections are lists of (our time, the camera's time, picture number), or errors."""

    frozen_s, when_slow = math.inf, "Add light."

    def __init__(self, monkeypatch, *connections):
        self.now_s, self.connections, self.clock = 0.0, list(connections), MatchClock(0)
        monkeypatch.setattr(live, "now_s", lambda: self.now_s)

    def packets(self):
        self.clock.connect()
        decoder = webcam._Decoder()
        for step in self.connections.pop(0):
            if isinstance(step, Exception):
                raise step
            self.now_s, camera_s, number = step
            frame = PictureFrame(self.clock.time_of(camera_s, self.now_s), PICTURES[number % 140])
            yield Packet(frame.t, frame, frame.picture.nbytes, decoder)


def unread(source):
    """The source, once its whole feed has gone by without a reader."""
    source._thread.join(20)
    return source


def steady(first_s, last_s, rate=RATE):
    return [
        (number / rate, 5000 + number / rate, number) for number in range(round(first_s * rate), round(last_s * rate))
    ]


def test_a_reader_that_is_a_minute_late_loses_nothing_and_is_told_how_far_behind_it_is(monkeypatch):
    monkeypatch.setattr(live, "RAW_BYTES", 2**20)
    source = unread(LiveSource(Script(monkeypatch, steady(0, 59, rate=10))))
    assert "59 seconds behind" in source.health.advice[0]
    assert source.backlog.size_bytes < 590 * PICTURES[0].nbytes / 20

    frames = [(frame.t, number_of(frame)) for frame in source]

    assert frames == [(pytest.approx(number / 10), number % 140) for number in range(590)]
    assert looks_right(source.latest.colour())
    assert not any("behind" in advice for advice in source.health.advice)


@pytest.mark.parametrize(("limit", "value"), [("MOST_S", 2), ("MOST_BYTES", 2 * RATE * PICTURES[0].nbytes)])
def test_past_a_limit_the_older_half_goes_as_one_gap(monkeypatch, limit, value):
    monkeypatch.setattr(backlog, limit, value)
    taken = threading.Event()

    def connection():
        yield from steady(0, 1 / RATE)
        taken.wait(20)
        yield from steady(1 / RATE, 5)

    source = LiveSource(Script(monkeypatch, connection()))
    next(source)
    taken.set()

    gap, *frames = unread(source)

    assert gap == Gap(0, frames[0].t, backlog.OVERFLOW)
    assert 1 <= frames[-1].t - frames[0].t <= 2
    assert np.diff([frame.t for frame in frames]) == pytest.approx(1 / RATE)


@pytest.fixture
def file_clock(monkeypatch):
    """A played file's clock, which is held up for 5 s in its 20th sleep, as by other programs."""
    clock = SimpleNamespace(now_s=100.0, sleeps=0)

    def sleep(seconds):
        clock.sleeps += 1
        clock.now_s += seconds + (5 if clock.sleeps == 20 else 0)

    monkeypatch.setattr(played, "now_s", lambda: clock.now_s)
    monkeypatch.setattr(played, "time", SimpleNamespace(sleep=sleep))
    return clock


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts", "clip.avi", "clip.h264"])
def test_a_file_that_is_held_up_loses_no_frame_and_no_time(file_clock, tmp_path, name):
    source = unread(open_live(str(write(tmp_path / name, range(180)))))

    assert source.backlog.size_bytes < 2 * (tmp_path / name).stat().st_size
    frames = list(source)
    assert [number_of(frame) for frame in frames] == [number % 140 for number in range(180)]
    assert file_clock.now_s == pytest.approx(100 + frames[-1].t, abs=0.15)


def test_after_an_overflow_video_goes_on_from_a_key_frame(file_clock, monkeypatch, tmp_path):
    monkeypatch.setattr(backlog, "MOST_S", 2.5)
    frames = list(unread(open_live(str(write(tmp_path / "clip.mp4", range(100))))))
    assert [number_of(frame) for frame in frames] == list(range(50, 100))


@pytest.mark.parametrize("camera_s", [1, 601], ids=["the camera's clock stops", "it runs on"])
def test_after_sleep_the_stale_picture_is_dropped_and_the_gap_is_as_long_as_the_sleep(monkeypatch, camera_s):
    monkeypatch.setattr(backlog, "MOST_S", math.inf)
    stale = (601, 5000 + camera_s, 99)
    script = Script(monkeypatch, [*steady(0, 1), stale], [(602, 0, 1), (602.1, 0.1, 2)])

    gap, first, second = list(LiveSource(script))[-3:]

    assert (gap.t, gap.end_t, first.t, second.t) == pytest.approx((29 / RATE, 602, 602, 602.1))


def test_a_burst_after_a_long_hiccup_keeps_the_cameras_spacing(monkeypatch):
    late = [(max(ours, 7), theirs, number) for ours, theirs, number in steady(0.5, 8)]

    frames = list(LiveSource(Script(monkeypatch, steady(0, 0.5) + late)))

    assert [frame.t for frame in frames] == pytest.approx(np.arange(8 * RATE) / RATE)


@pytest.mark.parametrize("jump_s", [-4000, 4000])
def test_time_runs_on_when_the_cameras_clock_is_set(monkeypatch, jump_s):
    restarted = [(ours, theirs + jump_s, number) for ours, theirs, number in steady(0.5, 1)]

    frames = list(LiveSource(Script(monkeypatch, steady(0, 0.5) + restarted)))

    assert all(0 < b.t - a.t < 0.05 for a, b in pairwise(frames))


def test_many_failed_tries_make_one_gap_with_the_first_cause(monkeypatch):
    script = Script(
        monkeypatch, [*steady(0, 0.2), Lost("It fell out. Plug it in.")], [Lost("It is busy.")], steady(1, 1.2)
    )

    assert [item for item in LiveSource(script) if isinstance(item, Gap)] == [
        Gap(pytest.approx(5 / RATE), 1, "It fell out.")
    ]


@pytest.mark.parametrize(("rate", "advised"), [(10, True), (30, False), (120, False)])
def test_the_rate_is_counted_and_a_low_one_gets_advice(monkeypatch, rate, advised):
    health = unread(LiveSource(Script(monkeypatch, steady(0, 1.4, rate=rate)))).health

    assert health.rate == rate
    assert any("Add light" in advice for advice in health.advice) == advised


def test_a_read_that_hangs_is_told_within_three_seconds_and_later_called_stuck(monkeypatch):
    released = threading.Event()

    def connection():
        yield from steady(0, 1 / RATE)
        released.wait(20)

    script = Script(monkeypatch, connection())
    with LiveSource(script) as source:
        next(source)
        assert source.health.trouble is None
        script.now_s = 2.5
        assert ("No picture" in source.health.trouble, source.stuck) == (True, False)
        script.now_s = 60
        assert source.stuck
        released.set()


def test_a_fault_of_ours_reaches_the_reader(monkeypatch):
    with pytest.raises(ZeroDivisionError):
        list(LiveSource(Script(monkeypatch, [ZeroDivisionError()])))
