"""Clocks, sleep and a slow reader, played from a script so that no test waits."""

import math
import threading
from itertools import pairwise

import numpy as np
import pytest

from referee.observed import Gap
from tests.sources.clips import RATE, picture
from vision.sources import backlog, live
from vision.sources.feed import Lost
from vision.sources.frames import PictureFrame
from vision.sources.live import LiveSource


class Script:
    """A feed whose connections are lists of (our time, the camera's time, picture number), or errors."""

    frozen_s = math.inf

    def __init__(self, monkeypatch, *connections):
        self.now_s, self.connections, self.done = 0.0, list(connections), threading.Event()
        monkeypatch.setattr(live, "now_s", lambda: self.now_s)

    def frames(self):
        for step in self.connections.pop(0):
            if isinstance(step, Exception):
                raise step
            self.now_s, t, number = step
            yield PictureFrame(t, picture(number))
        self.done.set()

    def unread(self):
        """The source, once the whole script has gone by without a reader."""
        source = LiveSource(self)
        assert self.done.wait(20)
        return source


def steady(first_s, last_s, moving=lambda t: True, rate=RATE):
    times = np.arange(round(first_s * rate), round(last_s * rate)) / rate
    return [(t, 5000 + t, round(t * rate) if moving(t) else 0) for t in times]


def test_a_pause_of_over_a_second_loses_nothing(monkeypatch):
    source = Script(monkeypatch, steady(0, 1.4, moving=lambda t: False)).unread()

    assert [frame.t for frame in source] == pytest.approx(np.arange(42) / RATE)
    assert not any("keeping up" in advice for advice in source.health.advice)


def test_a_slow_reader_loses_idle_frames_first_and_is_told(monkeypatch):
    source = Script(monkeypatch, steady(0, 2.8, moving=lambda t: 1 <= t < 1.5)).unread()

    times = [round(frame.t * RATE) for frame in source]

    assert set(range(29, 46)) <= set(times)
    assert len(set(range(62, 74)) & set(times)) < 4
    assert max(np.diff(times)) <= 7
    assert any("keeping up" in advice for advice in source.health.advice)


def test_a_stuck_reader_is_never_far_behind_and_gets_a_gap(monkeypatch):
    taken = threading.Event()

    def connection():
        yield from steady(0, 1 / RATE)
        taken.wait(20)
        yield from steady(1 / RATE, 20)

    script = Script(monkeypatch, connection())
    source = LiveSource(script)
    next(source)
    taken.set()
    assert script.done.wait(20)

    gap, *frames = source

    assert (gap.t, gap.end_t, "keep up" in gap.cause) == (0, frames[0].t, True)
    assert frames[-1].t - frames[0].t <= backlog.MOST_BEHIND_S


@pytest.mark.parametrize("camera_s", [1, 601], ids=["the camera's clock stops", "it runs on"])
def test_after_sleep_the_stale_picture_is_dropped_and_the_gap_is_as_long_as_the_sleep(monkeypatch, camera_s):
    stale = (601, 5000 + camera_s, 99)
    script = Script(monkeypatch, [*steady(0, 1), stale], [(602, 0, 1), (602.1, 0.1, 2)])

    gap, first, second = list(script.unread())[-3:]

    assert (gap.t, gap.end_t, first.t, second.t) == pytest.approx((29 / RATE, 602, 602, 602.1))


def test_a_burst_after_a_hiccup_keeps_the_cameras_spacing(monkeypatch):
    late = [(max(ours, 1.2), theirs, number) for ours, theirs, number in steady(0.5, 1.4)]

    frames = list(Script(monkeypatch, steady(0, 0.5) + late).unread())

    assert [frame.t for frame in frames] == pytest.approx(np.arange(42) / RATE)


@pytest.mark.parametrize("jump_s", [-4000, 4000])
def test_time_runs_on_when_the_cameras_clock_is_set(monkeypatch, jump_s):
    restarted = [(ours, theirs + jump_s, number) for ours, theirs, number in steady(0.5, 1)]

    frames = list(Script(monkeypatch, steady(0, 0.5) + restarted).unread())

    assert all(0 < b.t - a.t < 0.05 for a, b in pairwise(frames))


def test_a_slow_camera_clock_is_not_taken_for_lateness(monkeypatch):
    four_hours = [(ours, ours * 0.9995, step) for step, ours in enumerate(np.arange(0, 14_400, 10.0))]
    script = Script(monkeypatch, four_hours)

    assert script.unread().latest.t == pytest.approx(four_hours[-1][1])


def test_many_failed_tries_make_one_gap_with_the_first_cause(monkeypatch):
    script = Script(
        monkeypatch, [*steady(0, 0.2), Lost("It fell out. Plug it in.")], [Lost("It is busy.")], steady(1, 1.2)
    )

    assert [item for item in script.unread() if isinstance(item, Gap)] == [
        Gap(pytest.approx(5 / RATE), 1, "It fell out.")
    ]


@pytest.mark.parametrize(("rate", "advised"), [(10, True), (30, False)])
def test_the_rate_is_counted_and_a_low_one_gets_advice(monkeypatch, rate, advised):
    health = Script(monkeypatch, steady(0, 1.4, rate=rate)).unread().health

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


@pytest.mark.parametrize("first", range(30, 36))
def test_motion_that_begins_between_two_idle_looks_loses_no_frame(monkeypatch, first):
    source = Script(monkeypatch, steady(0, 2.8, moving=lambda t: first <= round(t * RATE) < 50)).unread()

    assert set(range(first - 1, 50)) <= {round(frame.t * RATE) for frame in source}
