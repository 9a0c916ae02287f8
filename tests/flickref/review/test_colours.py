"""Colours that change in the course of a recording."""

from dataclasses import replace

from referee.corrections.cuts import split
from referee.model.log import Setup
from referee.model.observed import Shot
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tools.benchmark.accuracy import seen_in
from tools.simulator.film import Clip, Film
from tools.simulator.players import Script
from tools.simulator.scenery import Style
from vision.detection.colours import from_code, gaps, to_lab


def code_gap(one, other):
    return gaps(to_lab(from_code(one)), to_lab(from_code(other))).item()


def log_of(steps):
    return seen_in(Film(Clip(Script("nca", 0, steps, discs=1, habits="quick"), Style.CLUB, (560, 480), rate=20)))


def test_each_match_has_its_own_colours_and_the_sides_hold_when_the_camera_turns_grey():
    steps = "stays hit_and_stay clear other-discs stays hit_and_stay clear grey stays hit_and_stay"
    log = [Setup(replace(RULE_SETS["nca"], rounds=1), 2, 1), *log_of(steps)]
    matches = []
    while (at := replay(log).next_match_at) is not None:
        first, log = split(log, at)
        matches.append(replay(first))
    matches.append(replay(log))

    red, black, blue, white = "#b92426", "#1e1e22", "#1e5aaa", "#f0eeeb"
    for match, wanted in zip(matches, [(red, black), (white, blue), (blue, white)], strict=True):
        assert all(code_gap(side.colour, code) < 20 for side, code in zip(match.sides, wanted, strict=True))
        assert [shot.side for shot in match.shots] == [0, 1]
    assert [any("colour" in warning for warning in match.warnings) for match in matches] == [False, True, False]
    assert len({entry.disc.colour for entry in log if isinstance(entry, Shot)}) == 2
