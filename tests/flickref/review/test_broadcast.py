"""Replays and cuts in a recording's log."""

from dataclasses import replace

import pytest

from flickref.review.broadcast import without_replays
from referee.log.splicing import retimed
from referee.model.board import Colour, CrokinoleBoard, Disc
from referee.model.log import Setup
from referee.model.observed import Calibrated, Exit, Gap, Settled, Shot, Way
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tools.simulator.play import OVERHEAD, exact_log, play
from tools.simulator.players import Script

RED, BLACK = Disc(1, Colour.FIRST, (50, 20)), Disc(2, Colour.SECOND, (-70, 60))
MISTAKEN = replace(RED, at_mm=BLACK.at_mm)
JUMP = "The board changed."


def shot(t, before=(), after=(), way=None, seconds=0.8, start=(300, 40), doubts=()):
    exits = (Exit(t + seconds, 9, way),) if way else ()
    return Shot(t, t + seconds, Disc(9, Colour.FIRST, start), 0, before, after, exits=exits, doubts=doubts)


def cut(t):
    return Calibrated(t, CrokinoleBoard(), OVERHEAD.numbers(), new_view=True)


def turned(*discs):
    return tuple(replace(disc, at_mm=(-disc.at_mm[0], -disc.at_mm[1])) for disc in discs)


TAKEOUT, OPENER = shot(10, (BLACK,), (RED,), Way.DITCH), shot(10, (), (RED,))
TWENTY, MISS = shot(10, way=Way.HOLE), shot(10, (BLACK,), (BLACK,), Way.DITCH)
ANSWER = shot(14, (RED,), (), Way.DITCH, start=(-300, 0))

REPLAYS = {
    "slowly": [TAKEOUT, Gap(12, 13, JUMP), Settled(13, (BLACK,)), shot(15, (BLACK,), (RED,), Way.DITCH, 1.6)],
    "at full speed, from the far side": [
        TAKEOUT,
        cut(13),
        Settled(13, turned(BLACK)),
        shot(15, turned(BLACK), turned(RED), Way.DITCH, start=(-300, -40)),
    ],
    "after a jump that looked like a shot": [
        TAKEOUT,
        shot(13, (RED,), (BLACK,)),
        shot(15, (BLACK,), (RED,), Way.DITCH, 1.6),
    ],
    "after a jump in which one disc was taken for another": [
        TAKEOUT,
        shot(13, (RED,), (MISTAKEN,), doubts=("No flick was seen.",)),
        shot(15, (MISTAKEN,), (RED,), Way.DITCH, 1.6),
    ],
    "that starts with the disc at the line": [
        OPENER,
        Gap(12, 13, JUMP),
        Settled(13, (OPENER.disc,)),
        Settled(15, ()),
        shot(15, (), (RED,), seconds=1.6),
    ],
    "of a 20 on an empty board": [TWENTY, shot(15, way=Way.HOLE, seconds=1.6)],
    "of a miss": [MISS, shot(15, (BLACK,), (BLACK,), Way.DITCH, 1.6)],
}
REAL_PLAY = {
    "a hand at work, and a gentler miss": [replace(MISS, odds=-3.0), replace(MISS, t=15, rest_t=16.5)],
    "a miss, a hiccup, and a gentler miss": [MISS, Gap(12, 13, "No pictures."), replace(MISS, t=15, rest_t=16.5)],
    "two 20s from one spot, with a cut between": [TWENTY, cut(13), replace(TWENTY, t=15, rest_t=15.9)],
    "a gentler 20 by the other side, from the far side after a cut": [
        TWENTY,
        cut(13),
        replace(TWENTY, t=15, rest_t=16.6, disc=Disc(9, Colour.SECOND, (-300, -40))),
    ],
    "the same opener after a takeout and a cut": [OPENER, ANSWER, cut(16), replace(OPENER, t=18, rest_t=18.8)],
    "the same opener after a doubtful takeout": [
        OPENER,
        replace(ANSWER, doubts=("Lost.",)),
        replace(OPENER, t=18, rest_t=18.8),
    ],
}


@pytest.mark.parametrize("name", REPLAYS)
def test_a_replay_becomes_one_gap(name):
    log = REPLAYS[name]
    first, gap = (entry for entry in without_replays(log) if not isinstance(entry, Calibrated))
    assert (first, gap.is_replay, gap.end_t) == (log[0], True, log[-1].rest_t)


def test_a_flick_that_is_dropped_with_a_replay_leaves_a_doubt():
    log = [cut(0), *REPLAYS["after a jump that looked like a shot"]]
    assert [(doubt.t, doubt.kind) for doubt in replay(without_replays(log)).lone_doubts] == [(13, "left-out")]


@pytest.mark.parametrize("name", REAL_PLAY)
def test_real_play_that_repeats_itself_stays(name):
    assert without_replays(REAL_PLAY[name]) == REAL_PLAY[name]


@pytest.fixture(scope="module")
def round_():
    log = [Setup(RULE_SETS["nca"], 2, 4), *exact_log(play(Script("nca", 1, "stays takeout", rounds=1, discs=4)))]
    return log, [place for place, entry in enumerate(log) if isinstance(entry, Shot)]


def test_a_replay_of_an_earlier_shot_changes_no_score_and_is_shown_as_skipped(round_):
    log, shots = round_
    at, again, board = log[shots[4]].t - 1, log[shots[1]], log[shots[4]].before
    slowed = retimed(again, lambda t: at + 2 + 2 * (t - again.t))
    spliced = [
        Gap(at, at + 1, JUMP),
        Settled(at + 1, again.before),
        slowed,
        Gap(at + 5, at + 6, JUMP),
        Settled(at + 6, board),
    ]
    later = [retimed(entry, lambda t: t + 10) for entry in log[shots[4] :]]

    match, plain = replay(without_replays([*log[: shots[4]], *spliced, *later])), replay(log)

    assert [(s.side, s.valid, s.unsure) for s in match.shots] == [(s.side, s.valid, False) for s in plain.shots]
    assert (match.rounds[0].totals, match.score) == (plain.rounds[0].totals, plain.score)
    assert match.warnings == (f"A replay was skipped at 0:{int(at):02}.",)


@pytest.mark.parametrize("left_out", [1, 2])
def test_play_that_was_cut_out_is_flagged(round_, left_out):
    log, shots = round_
    resumes = log[shots[2 + left_out]]
    edited = [*log[: shots[2]], cut(resumes.t - 1), Settled(resumes.t - 1, resumes.before), *log[shots[2 + left_out] :]]
    match = replay(without_replays(edited))
    assert [number for number, shot in enumerate(match.shots) if shot.unsure] == [2]  # the first after the cut
    assert any("missed" in doubt for doubt in match.shots[2].doubts)
