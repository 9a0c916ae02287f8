"""The warnings on a recording's frame rate, from the times of its pictures."""

from types import SimpleNamespace

import numpy as np
import pytest

from flickref.review.frame_rates import with_odd_frame_rates
from referee.model.log import Setup
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.flickref.live.puppet import simulated

PLAYED = [Setup(RULE_SETS["nca"]), *simulated(steps="twenty stays miss", rounds=0)]


def warnings(*stretches, log=PLAYED):
    """Each stretch is (frames a second, seconds)."""
    times_s = np.cumsum([0, *(1 / rate for rate, seconds in stretches for _ in range(round(rate * seconds)))])
    log = with_odd_frame_rates(SimpleNamespace(picture_times_s=lambda: times_s), log)
    return [warning for warning in replay(log).warnings if "frames a second" in warning]


@pytest.mark.parametrize(
    "stretches",
    [[(30, 20)], [(20, 20)], [(60, 20)], [(240, 20)], [(30, 10), (15, 2), (30, 10)], [(30, 5), (1, 30), (30, 5)]],
    ids=["usual", "20", "60", "high speed", "a dip", "a screen recorder at rest"],
)
def test_a_rate_that_will_do_gets_no_warning(stretches):
    assert warnings(*stretches) == []


@pytest.mark.parametrize(
    ("stretches", "words"),
    [
        ([(5, 20)], "From 0:00 to 0:20, the recording has only 5 frames"),
        ([(2, 20)], "only 2 frames"),
        ([(30, 10), (10, 10), (30, 10)], "From 0:10 to 0:20, the recording has only 10 frames"),
        ([(30, 5), (120, 5)], "plays too fast"),
        ([(180, 20)], "as many as 180 frames"),
    ],
)
def test_a_rate_that_loses_shots_is_named(stretches, words):
    [warning] = warnings(*stretches)
    assert words in warning


def test_a_cameras_high_rate_is_doubted_if_no_play_can_be_read_at_it():
    [warning] = warnings((120, 20), log=PLAYED[:1])
    assert "plays too fast" in warning
