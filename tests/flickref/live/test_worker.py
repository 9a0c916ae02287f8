"""A worker in this process, with a pipeline that does as the test says."""

import itertools
import pickle
import time
from types import SimpleNamespace

import pytest

from flickref.live import worker
from flickref.live.messages import Ended, Failed, Glare, Seen, ShotClip, Surveyed, WorkerConfig
from referee.model.board import Colour, Disc
from referee.model.observed import Shot
from tests.flickref.live.test_watch import eventually
from tests.vision.sources.clips import RATE, write
from tools.simulator.film import Clip
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.troubles import Reflection, Trouble, TroubledFilm
from vision.sources import played
from vision.status import Activity, Status


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Plays a clip that has all come before the pipeline starts on it, and gives the reports."""
    monkeypatch.setattr(played, "time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setattr(worker.Worker, "_listen", lambda self: None)
    monkeypatch.setattr(worker, "PREVIEW_EVERY_S", 0.005)
    reports = []
    working = worker.Worker(SimpleNamespace(send=reports.append))

    def run(pipeline, seconds):
        def observe(frames, *config):
            working._source._thread.join()
            return pipeline(frames, working._configs)

        monkeypatch.setattr(worker, "observe", observe)
        working._configs.put(WorkerConfig(1))
        working.run(str(write(tmp_path / "clip.mp4", range(seconds * RATE))), 0)
        return list(reports)

    run.reports = reports
    return run


def shots_at(*times, then=lambda configs: None):
    """A pipeline that calls a shot half a second after each of these times."""

    def pipeline(frames, configs):
        for frame in frames:
            if frame.t in times:
                yield Status(Activity.SHOT)
                then(configs)
            if frame.t - 0.5 in times:
                yield Shot(frame.t - 0.5, frame.t, Disc(1, Colour.FIRST, (0, 300)), 90, (), ())
                yield Status(Activity.READY)

    return pipeline


def test_far_behind_a_replay_is_cut_to_two_stills_but_the_shot_is_called(run):
    reports = run(shots_at(1, 5), seconds=6)
    assert [each.item.t for each in reports if isinstance(each, Seen) and isinstance(each.item, Shot)] == [1, 5]
    early, late = (len(each.frames) for each in reports if isinstance(each, ShotClip))
    assert early == 2 < late


def test_a_new_config_waits_for_the_shot_in_flight(run):
    reports = run(shots_at(1, 2, then=lambda configs: configs.put(WorkerConfig(2))), seconds=3)
    assert [each.config for each in reports if isinstance(each, Seen) and isinstance(each.item, Shot)] == [1, 2]


@pytest.mark.parametrize(("cpu_s", "stuck"), [(0, False), (30, True)], ids=["starved", "in an endless loop"])
def test_a_worker_is_stuck_only_if_one_frame_has_had_the_processor_for_long(run, monkeypatch, cpu_s, stuck):

    def sleep(seconds):
        """The watchdog sleeps once after each of its checks."""
        clocks.checks += 1
        time.sleep(seconds)

    clocks = SimpleNamespace(monotonic=itertools.count(0, 100).__next__, process_time=lambda: 0, sleep=sleep, checks=0)
    monkeypatch.setattr(worker, "time", clocks)

    def pipeline(frames, configs):
        next(frames)
        clocks.process_time = itertools.count(0, cpu_s).__next__
        before = clocks.checks
        eventually(lambda: clocks.checks > before + 5 or any(isinstance(each, Failed) for each in run.reports))
        clocks.process_time = lambda: 0
        yield from filter(lambda frame: False, frames)

    reports = run(pipeline, seconds=1)
    assert any(isinstance(each, Failed) for each in reports) == stuck
    assert Ended() in reports


def test_the_real_pipeline_reports_the_table_and_its_glare(monkeypatch, tmp_path):
    film = TroubledFilm(Clip(Script("nca", 0, "any"), Style.CLUB, (640, 480), rate=2), Trouble.NONE)
    film.reflections = [Reflection(0j, 70, 200)]
    film.write(path := tmp_path / "glare.mp4")
    monkeypatch.setattr(played, "time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setattr(worker.Worker, "_listen", lambda self: None)
    reports = []
    working = worker.Worker(SimpleNamespace(send=lambda report: reports.append(pickle.loads(pickle.dumps(report)))))
    working._configs.put(WorkerConfig(1))
    working.run(str(path), 0)
    assert [each.advice[:21] for each in reports if isinstance(each, Glare)] == ["Glare covers the hole"]
    assert any(isinstance(each, Surveyed) and each.survey.surface().known.any() for each in reports)
