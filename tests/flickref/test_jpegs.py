from types import SimpleNamespace

import numpy as np

from flickref import jpegs as pictures
from flickref.jpegs import Jpegs, RecentFrames
from referee.model.board import Colour, Disc
from referee.model.observed import Shot
from vision.sources.frames import PictureFrame
from vision.sources.photo import decode_photo

STILL = np.zeros((120, 160, 3), np.uint8)


def shot(t, rest_t):
    return Shot(t, rest_t, Disc(1, Colour.FIRST, (0, 300)), 90, (), ())


def kept_of(played, noticed_t, called_t):
    recent = RecentFrames()
    for step in range(round(called_t * 30) + 1):
        recent.in_shot = step / 30 >= noticed_t
        recent.add(PictureFrame(step / 30, STILL))
    return np.array([frame.t for frame in recent.of(played)])


def test_a_replay_has_every_frame_of_the_shot_and_a_still_at_each_end():
    before, *moving, after = kept_of(shot(5, 6), noticed_t=5.2, called_t=6.5)
    assert (4 < before < 4.5, after) == (True, 6.5)
    assert moving[0] < 5 < 6 < moving[-1]
    assert np.allclose(np.diff(moving), 1 / 30)


def test_a_long_shot_is_thinned_evenly_to_a_bounded_size(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PIXELS", 60 * 120 * 160)
    times = kept_of(shot(1, 8), noticed_t=1.2, called_t=8)
    assert len(times) <= 60
    assert np.diff(times[1:]).max() < 0.3


def previewed_at(moving, behind=False):
    jpegs, level, times = Jpegs(), 0, []
    for step in range(50):
        level = 100 - level if moving(step / 10) else level
        if jpegs.preview(PictureFrame(step / 10, STILL + level), behind):
            times.append(step / 10)
    return times


def test_a_still_board_is_encoded_seldom():
    assert previewed_at(lambda t: t < 0.25) == [0, 0.1, 0.2, 3.3]


def test_a_moving_board_is_encoded_every_time_unless_the_analysis_is_behind(monkeypatch):
    monkeypatch.setattr(pictures, "time", SimpleNamespace(monotonic=lambda: 0))
    assert len(previewed_at(lambda t: True)) == 50
    assert previewed_at(lambda t: True, behind=True) == [0]


def test_a_replay_reuses_a_preview_only_if_that_was_not_shrunk():
    jpegs = Jpegs()
    small, large = PictureFrame(0, STILL), PictureFrame(9, np.zeros((1080, 1920, 3), np.uint8))
    assert jpegs.preview(small, False) is jpegs.for_replay(small)
    assert decode_photo(jpegs.preview(large, False)).shape == (540, 960, 3)
    assert decode_photo(jpegs.for_replay(large)).shape == (1080, 1920, 3)
