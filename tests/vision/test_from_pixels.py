"""Short rendered clips, from their frames to the score. They are small, and on the club board, to keep this quick."""

import pytest

from flickref.review.broadcast import without_replays
from tests.tools.simulator.scripts import FOULS
from tools.benchmark.accuracy import refereed, seen_in
from tools.benchmark.marking import mark
from tools.simulator.film import Clip, Film
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from tools.simulator.truth import truth

PLAYS = {
    "a crokinole round": Script("nca", 0, "twenty stays hit_and_stay miss", rounds=1, discs=2),
    "the end of a carrom board": Script("traditional", 0, "break" + " pocket" * 6 + " | queen pocket striker"),
    "a bumped camera and a shoved board": Script("nca", 0, "stays bump hit_and_stay shove takeout"),
    "a change of light": Script("nca", 0, "stays lights hit_and_stay"),
    "a zoom": Script("nca", 0, "stays zoom hit_and_stay"),
    "a title, a cut and a replay": Script("nca", 2, "away back stays hit_and_stay replay cut takeout"),
    "a striker slid about": Script("traditional", 0, "break hit | hit hit", untidy=1),
    "habits, and an arm over the discs": Script("nca", 0, "stays wax lean point miss", untidy=1),
} | {f"{name} fouls": script for name, script in FOULS.items()}


def filmed(script):
    film = Film(Clip(script, Style.CLUB, size_px=(720, 540)))
    return truth(film), refereed(script, without_replays(seen_in(film)))


@pytest.mark.parametrize("name", PLAYS)
def test_every_shot_is_called_rightly(name):
    marks = mark(*filmed(PLAYS[name]))
    assert marks.faults == []
    assert max(marks.errors_mm) < 3


def test_play_that_a_title_hid_is_flagged():
    wanted, match = filmed(Script("nca", 0, "stays away hit_and_stay hit_and_stay back hit_and_stay"))
    assert mark(wanted, match).counts["calls"] == 2
    assert match["warnings"]
