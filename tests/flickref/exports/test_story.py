"""What an exported video says and shows, with no pictures."""

from dataclasses import replace

import pytest

from flickref.exports import cuts
from flickref.exports.chapters import Chapter, description
from flickref.exports.cuts import EditList
from flickref.exports.overlay import story
from referee.model.log import Names, Setup
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.kit import BLUE, DITCH, FIFTEEN, HOLE, RED, Crokinole
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script


def judged(script):
    setup = Setup(replace(RULE_SETS[script.rules], rounds=max(1, script.rounds)), 2, script.discs)
    return replay([setup, *exact_log(play(script)), Names(("Ann", "Bo"))])


@pytest.fixture(scope="module")
def crokinole():
    return judged(Script("nca", 0, "twenty pause pause pause pause stays miss", rounds=2, discs=3))


def bug_at(match, t):
    return [bug for from_s, bug in story.bugs(match) if from_s <= t][-1]


def test_the_bug_changes_when_the_discs_stop(crokinole):
    twenty = crokinole.shots[0]
    before, after = (bug_at(crokinole, twenty.rest_t + by) for by in (-0.01, 0))
    assert [(row.name, row.twenties, row.left, row.hammer) for row in before.rows] == [
        ("Ann", 0, 3, False),
        ("Bo", 0, 3, True),
    ]
    assert [(row.twenties, row.left) for row in after.rows] == [(1, 2), (0, 3)]


def test_a_round_is_awarded_at_its_last_rest_and_the_next_starts_afresh(crokinole):
    first, second = crokinole.rounds
    ending, ended = (bug_at(crokinole, first.shots[-1].rest_t + by) for by in (-0.01, 0))
    opening, final = bug_at(crokinole, second.shots[0].t), bug_at(crokinole, second.shots[-1].rest_t)
    assert [tuple(row.score for row in bug.rows) for bug in (ending, ended, opening, final)] == [
        (0, 0),
        first.awarded,
        first.awarded,
        crokinole.score,
    ]
    assert [bug.heading for bug in (ended, opening, final)] == ["Round 1", "Round 2", "Final"]
    assert [(row.twenties, row.left, row.hammer) for row in opening.rows] == [(0, 3, True), (0, 3, False)]


def test_carrom_shows_coins_and_the_queen():
    match = judged(Script("traditional", 2, "break pocket pocket queen pocket"))
    *_, queen, cover = match.shots
    assert [row.left for row in bug_at(match, 0).rows] == [9, 9]
    assert [bug_at(match, t).note for t in (queen.t, queen.rest_t, cover.rest_t)] == [
        "Queen in play",
        "Queen to cover",
        "",
    ]
    own = bug_at(match, cover.rest_t).rows[cover.side]
    assert own.queen
    assert own.left == sum(disc.side == cover.side for disc in cover.discs) < 7
    assert [caption.headline for caption in story.captions(match)][-2:] == ["Queen pocketed", "Queen covered"]


def test_captions_say_what_matters_and_leave_before_the_next_flick(crokinole):
    said = story.captions(crokinole)
    assert [(each.headline, each.detail) for each in said[:2]] == [
        ("20 for Ann", ""),
        ("Invalid shot", crokinole.shots[2].reason),
    ]
    assert [each.headline.split()[0] for each in said[-2:]] in (["Round", "Match"], ["Round", "The"])
    assert not any(each.from_s <= shot.t < each.to_s for each in said for shot in crokinole.shots)


def with_shots(match, *changes):
    quiet = [replace(shot, valid=True, twenties=(0, 0), takeouts=0, discs=()) for shot in match.shots]
    shots = [replace(shot, **change) for shot, change in zip(quiet, changes, strict=False)]
    return replace(match, finished=False, rounds=(replace(match.rounds[0], shots=tuple(shots), finished=False),))


@pytest.mark.parametrize(
    ("change", "headline"),
    [
        ({"takeouts": 2}, "Double takeout"),
        ({"takeouts": 1, "twenties": (1, 0)}, "Takeout + 20"),
        ({"twenties": (0, 1)}, "20 for Bo"),
        ({"valid": False, "doubts": ("Too near to tell.",)}, "Invalid shot?"),
    ],
)
def test_each_kind_of_caption(crokinole, change, headline):
    assert [caption.headline for caption in story.captions(with_shots(crokinole, change))] == [headline]


def test_highlights_are_the_largest_swings_in_the_order_of_play():
    def highlights(**more):
        play = Crokinole()
        for colour, to in ((BLUE, HOLE), (RED, DITCH), (BLUE, DITCH), (RED, HOLE), (BLUE, FIFTEEN)):
            play.shoot(colour, to)
        play.shoot(RED, DITCH, hits=[play.shot_disc], moves={play.shot_disc: HOLE}, **more)
        return [play.match.shots.index(shot) for shot in cuts.highlights(play.match)]

    assert highlights() == [0, 3, 5]
    assert 5 not in highlights(doubts=("A hand hid it.",))


def test_the_cut_without_waiting_holds_every_shot_and_its_caption(crokinole):
    said = story.captions(crokinole)
    edit_list = EditList(tuple(cuts.around(crokinole.shots, said, (0, 999))))
    shown = [(shot.t - 1, shot.rest_t) for shot in crokinole.shots] + [(each.from_s, each.to_s) for each in said]
    assert all(
        edit_list.place_s(to_s) - edit_list.place_s(from_s) == pytest.approx(to_s - from_s) for from_s, to_s in shown
    )
    assert edit_list.length_s < crokinole.shots[-1].rest_t - 5
    first, second = cuts.chapters(crokinole, crokinole.shots, edit_list)
    assert (first.from_s, first.to_s, second.to_s) == (0, second.from_s, edit_list.length_s)
    assert second.from_s == pytest.approx(edit_list.place_s(crokinole.rounds[1].shots[0].t) - cuts.BEFORE_S)


def test_the_text_for_youtube_has_no_chapter_too_short_for_it():
    chapters = [
        Chapter("Round 1", 0, 65.7),
        Chapter("Round 2", 65.7, 70),
        Chapter("Round 3", 70, 3700),
        Chapter("Round 4", 3700, 3800),
    ]
    assert description("A v B", chapters) == "A v B\n\n0:00 Round 1, Round 2\n1:10 Round 3\n1:01:40 Round 4\n"
