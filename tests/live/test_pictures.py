import numpy as np

from flickref.live import pictures
from flickref.live.pictures import Previews, RecentFrames
from referee.board import Colour, Disc
from referee.observed import Shot
from vision.sources.frames import PictureFrame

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


def test_a_still_board_is_encoded_once_a_second_and_a_moving_one_every_time():
    previews = Previews()
    idle = [previews.of(PictureFrame(step / 10, STILL)) for step in range(50)]
    moving = [previews.of(PictureFrame(5 + step / 10, STILL + 100 * (1 - step % 2))) for step in range(10)]
    assert (sum(map(bool, idle[10:])) <= 4, all(moving)) == (True, True)
