"""One short rendered clip, fed to the pipeline as faulty sources would."""

import numpy as np
import pytest

from calibration.fit import BoardNotFound
from referee.model.observed import Calibrated, Gap, Shot
from tools.simulator.film import Clip, Film
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from vision.pipeline import observe
from vision.sources.frames import PictureFrame
from vision.status import Activity, Status


@pytest.fixture(scope="module")
def frames():
    return list(Film(Clip(Script("nca", 0, "stays hit_and_stay"), Style.CLUB, size_px=(640, 480))).frames())


@pytest.fixture(scope="module")
def said(frames):
    return list(observe(frames))


def shots(entries):
    return [entry for entry in entries if isinstance(entry, Shot)]


def test_the_status_follows_the_play(said):
    activities = [entry.activity for entry in said if isinstance(entry, Status)]
    assert activities == [Activity.READY, Activity.SHOT] * 2 + [Activity.READY]


def test_a_resumed_match_keeps_its_ids_colours_and_axes(frames, said):
    first, second = shots(said)
    log = [entry for entry in said[: said.index(first) + 1] if not isinstance(entry, Status)]
    resumed = list(observe((frame for frame in frames if frame.t > first.rest_t + 0.5), earlier=log))
    (shot,) = shots(resumed)
    assert [(disc.id, disc.colour) for disc in shot.before] == [(first.disc.id, first.disc.colour)]
    assert shot.disc.id > first.disc.id
    assert shot.disc.colour is second.disc.colour
    assert not any(entry.new_view for entry in resumed if isinstance(entry, Calibrated))


def test_a_shot_with_frames_missing_is_doubted(frames, said):
    t = shots(said)[1].t
    first, second = shots(observe(frame for frame in frames if not t + 0.3 < frame.t < t + 0.5))
    assert first.doubts == ()
    assert "Frames were lost during this shot." in second.doubts


def test_repeated_frames_do_no_harm(frames, said):
    stuttering = [PictureFrame(frame.t, frames[n - (n % 5 == 4)].colour()) for n, frame in enumerate(frames)]
    for got, clean in zip(shots(observe(stuttering)), shots(said), strict=True):
        assert got.doubts == ()
        assert np.array([d.at_mm for d in got.after]) == pytest.approx(np.array([d.at_mm for d in clean.after]), abs=1)


def test_a_shot_that_a_gap_cuts_short_is_kept_and_doubted(frames, said):
    t = shots(said)[0].t + 0.35
    gap = Gap(t, t + 5, "The camera was unplugged.")
    entries = list(observe([*(frame for frame in frames if frame.t <= t), gap]))
    (shot,) = shots(entries)
    assert shot.doubts
    assert entries.index(shot) < entries.index(gap)


def test_frames_with_no_board_are_refused():
    with pytest.raises(BoardNotFound):
        list(observe(PictureFrame(t, np.full((240, 320, 3), 90, np.uint8)) for t in range(3)))
