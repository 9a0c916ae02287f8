"""Each rule of crokinole as a position, a shot and a verdict. Blue shoots."""

from dataclasses import replace

import pytest

from referee.model.board import CrokinoleBoard
from referee.model.log import CallFoul
from referee.model.match import MarkKind
from referee.model.observed import Exit, Path
from referee.model.settings import Offence, Scoring
from referee.rules.crokinole.rounds import award
from referee.rules.crokinole.zones import zone
from tests.referee.kit import (
    BLUE,
    DITCH,
    FIFTEEN,
    FIVE,
    GREEN,
    HOLE,
    ON_FIFTEEN_LINE,
    ON_SHOOTING_LINE,
    RED,
    TEN,
    Crokinole,
    polar,
)


def board(shot):
    return sorted((disc.colour, disc.points) for disc in shot.discs)


@pytest.mark.parametrize(
    ("radius_mm", "points"),
    [(3, 15), (84.7, 15), (84.9, 10), (186.3, 10), (186.5, 5), (287.9, 5), (288.1, 0)],
)
def test_a_disc_that_touches_a_line_takes_the_lower_value(radius_mm, points):
    assert zone(CrokinoleBoard(), (radius_mm, 0)).points == points


def test_a_value_is_close_when_the_gap_is_within_the_error():
    assert zone(CrokinoleBoard(), (83.8, 0), error_mm=1).close
    assert zone(CrokinoleBoard(), (83.8, 0), error_mm=1).gap_mm == pytest.approx(1)
    assert not zone(CrokinoleBoard(), (83.8, 0), error_mm=0.3).close


@pytest.mark.parametrize(
    ("to", "valid", "discs", "twenties"),
    [
        (HOLE, True, [], (1, 0)),
        (FIFTEEN, True, [(BLUE, 15)], (0, 0)),
        (12, True, [(BLUE, 15)], (0, 0)),  # leaning into the hole
        (ON_FIFTEEN_LINE, True, [(BLUE, 10)], (0, 0)),
        (TEN, False, [], (0, 0)),
        (DITCH, False, [], (0, 0)),
    ],
)
@pytest.mark.parametrize("rules", ["nca", "classic"])
def test_an_open_shot_must_reach_the_fifteen_line(rules, to, valid, discs, twenties):
    play = Crokinole(rules)
    play.shoot(BLUE, to)
    assert (play.last.valid, board(play.last), play.last.twenties, play.last.unsure) == (valid, discs, twenties, False)


def test_open_board_blue_hits_blue_and_both_end_outside():
    play = Crokinole()
    blue = play.lay(BLUE, TEN)
    play.shoot(BLUE, TEN, hits=[blue], moves={blue: FIVE})
    assert (play.last.valid, play.last.discs, play.last.todo) == (False, (), "Remove both blue discs.")
    assert [mark.kind for mark in play.last.marks] == [MarkKind.TAKE_OFF] * 2


@pytest.mark.parametrize(("rules", "valid"), [("nca", True), ("classic", False)])
def test_open_board_blue_sends_a_third_blue_inside(rules, valid):
    play = Crokinole(rules)
    second, third = play.lay(BLUE, FIVE), play.lay(BLUE, TEN)
    play.shoot(BLUE, FIVE, hits=[second, (second, third)], moves={second: TEN, third: FIFTEEN})
    assert play.last.valid is valid


def test_a_disc_already_in_the_fifteen_does_not_save_a_shot_that_missed_it():
    play = Crokinole()
    play.lay(BLUE, FIFTEEN)
    play.shoot(BLUE, TEN)
    assert (play.last.valid, board(play.last)) == (False, [(BLUE, 15)])


def test_with_red_in_play_a_shot_straight_into_the_hole_is_no_twenty():
    play = Crokinole()
    play.lay(RED, TEN)
    play.shoot(BLUE, HOLE)
    assert (play.last.valid, play.last.twenties, play.last.todo) == (False, (0, 0), "The 20 doesn't count.")


@pytest.mark.parametrize(("rules", "blues_left"), [("nca", 0), ("classic", 2)])
def test_with_red_in_play_blue_hits_only_blues(rules, blues_left):
    play = Crokinole(rules)
    play.lay(RED, TEN)
    second, third = play.lay(BLUE, FIVE), play.lay(BLUE, FIVE)
    play.shoot(BLUE, TEN, hits=[second, (second, third)], moves={second: TEN, third: TEN})
    assert (play.last.valid, board(play.last)) == (False, [(BLUE, 10)] * blues_left + [(RED, 10)])


@pytest.mark.parametrize(("red_ends", "twenties"), [(DITCH, (0, 0)), (FIVE, (0, 0)), (HOLE, (0, 1))])
def test_hitting_red_is_valid_wherever_it_goes_and_a_twenty_is_its_owners(red_ends, twenties):
    play = Crokinole()
    red = play.lay(RED, TEN)
    play.shoot(BLUE, FIVE, hits=[red], moves={red: red_ends})
    assert (play.last.valid, play.last.twenties) == (True, twenties)


@pytest.mark.parametrize(
    ("rules", "settings", "valid"),
    [("nca", {}, True), ("classic", {}, False), ("classic", {"combinations": True}, True)],
)
def test_blue_drives_blue_into_red(rules, settings, valid):
    play = Crokinole(rules, **settings)
    blue, red = play.lay(BLUE, FIVE), play.lay(RED, TEN)
    play.shoot(BLUE, FIVE, hits=[blue, (blue, red)], moves={blue: TEN, red: DITCH})
    assert play.last.valid is valid


@pytest.mark.parametrize("red_ends", [FIVE, DITCH])
def test_classic_puts_moved_opposing_discs_back(red_ends):
    play = Crokinole("classic")
    blue, red = play.lay(BLUE, FIVE), play.lay(RED, FIFTEEN)
    was = play.discs[red]
    play.shoot(BLUE, FIVE, hits=[blue, (blue, red)], moves={blue: TEN, red: red_ends})
    assert play.last.todo == "Remove the blue disc. Put back the red disc, as marked."
    assert [mark.at_mm for mark in play.last.marks if mark.kind is MarkKind.PUT_BACK] == [was.at_mm]
    assert (board(play.last), play.match.now.waiting) == ([(BLUE, 10), (RED, 15)], True)
    play.discs = {blue: play.discs[blue], 999: replace(was, id=999)}
    play.settle()
    assert not play.match.now.waiting
    play.miss(RED)
    assert not play.match.shots[0].unsure


@pytest.mark.parametrize(("rules", "discs"), [("nca", []), ("strict", []), ("classic", [(BLUE, 0)])])
def test_a_disc_that_ends_on_the_shooting_line(rules, discs):
    play = Crokinole(rules)
    red = play.lay(RED, TEN)
    play.shoot(BLUE, ON_SHOOTING_LINE, hits=[red], moves={red: DITCH})
    assert (play.last.valid, board(play.last), bool(play.last.todo)) == (True, discs, not discs)


@pytest.mark.parametrize(("rules", "valid"), [("nca", True), ("classic", False)])
def test_only_classic_must_hit_a_disc_on_the_shooting_line(rules, valid):
    play = Crokinole(rules)
    play.lay(RED, ON_SHOOTING_LINE)
    play.shoot(BLUE, HOLE)
    assert play.last.valid is valid


def test_a_disc_that_spins_back_inside_the_shooting_line_stays():
    play = Crokinole()
    red = play.lay(RED, TEN)
    play.shoot(BLUE, TEN, hits=[red], moves={red: FIVE}, paths=(Path(red, ((3.2, 310, 0), (3.9, 250, 0))),))
    assert board(play.last) == [(BLUE, 10), (RED, 5)]


def test_a_disc_that_bounces_back_is_out_but_what_it_moved_stays_moved():
    play = Crokinole()
    red, other = play.lay(RED, TEN), play.lay(RED, FIVE)
    bounce = Exit(3.15, red, DITCH)
    play.shoot(BLUE, FIVE, hits=[red, (red, other)], moves={red: FIVE, other: FIFTEEN}, exits=[bounce])
    assert (play.last.valid, board(play.last)) == (True, [(BLUE, 5), (RED, 15)])
    assert play.last.todo == "Remove the red disc."


def test_a_hit_on_the_way_back_from_the_ditch_does_not_count():
    play = Crokinole()
    red = play.lay(RED, FIVE)
    play.shoot(BLUE, FIVE, hits=[red], moves={red: TEN}, exits=[Exit(3.05, red + 1, DITCH)])
    assert (play.last.valid, board(play.last), play.last.unsure) == (False, [(RED, 10)], False)


def test_passing_through_the_fifteen_is_enough_where_the_house_says_so():
    play = Crokinole("classic", finish_in_fifteen=False)
    play.shoot(BLUE, TEN, paths=(Path(100, ((3.2, 30, 0),)),))
    assert play.last.valid


@pytest.mark.parametrize(
    ("rules", "start", "error_mm", "valid", "unsure"),
    [
        ("nca", polar(290, 90), 0.5, True, False),
        ("nca", polar(304.8, 90 + 47), 0.5, True, False),  # touching the dividing line
        ("nca", polar(284, 90), 0.5, True, False),  # the usual slight cheating
        ("nca", polar(270, 90), 8, True, False),  # hidden by the fingers
        ("nca", polar(280, 90), 0.5, True, True),
        ("nca", polar(250, 90), 0.5, False, False),
        ("nca", polar(304.8, 90 + 60), 0.5, False, False),
        ("classic", polar(250, 90), 0.5, True, False),
        ("classic", polar(304.8, 90 + 47), 0.5, False, False),
        ("classic", polar(190, 90), 0.5, False, False),
    ],
)
def test_where_a_shot_may_start(rules, start, error_mm, valid, unsure):
    play = Crokinole(rules)
    play.shoot(BLUE, FIFTEEN, start=start, error_mm=error_mm)
    assert (play.last.valid, play.last.unsure) == (valid, unsure)
    assert (MarkKind.BAD_START in [mark.kind for mark in play.last.marks]) is not valid


@pytest.mark.parametrize(("start_deg", "valid"), [(90 + 55, True), (90 + 80, False)])
def test_three_players_have_a_third_of_the_edge_each(start_deg, valid):
    play = Crokinole("three-player")
    play.play_round((BLUE, RED, GREEN), each=3, twenties=(0, 0, 0))
    play.shoot(BLUE, FIFTEEN, start=polar(304.8, start_deg))
    assert play.last.valid is valid


def test_a_called_foul_is_an_invalid_shot():
    play = Crokinole("classic")
    play.say(CallFoul(play.shoot(BLUE, HOLE)))
    assert (play.last.valid, play.last.twenties) == (False, (0, 0))


@pytest.mark.parametrize(("rules", "suspected"), [("strict", (Offence.LATE,)), ("nca", ())])
def test_a_late_shot_is_invalid_only_once_a_person_confirms_it(rules, suspected):
    play = Crokinole(rules)
    play.miss(BLUE)
    assert play.match.now.deadline_t == (play.t + 30 if suspected else None)
    late = play.shoot(RED, HOLE, wait_s=31)
    assert (play.last.valid, play.last.suspected) == (True, suspected)
    play.say(CallFoul(late, Offence.LATE))
    assert (play.last.valid, play.last.unsure) == (False, False)


@pytest.mark.parametrize(("rules", "valid"), [("nca", True), ("classic", False)])
def test_shooting_out_of_turn_is_flagged_and_nca_sets_no_penalty(rules, valid):
    play = Crokinole(rules)
    play.miss(BLUE)
    again = play.shoot(BLUE, HOLE)
    assert (play.last.valid, play.last.suspected, play.match.now.side) == (True, (Offence.WRONG_TURN,), 1)
    play.say(CallFoul(again, Offence.WRONG_TURN))
    assert play.last.valid is valid


@pytest.mark.parametrize(
    ("scoring", "totals", "awarded"),
    [
        (Scoring.TWO_POINTS, (45, 20), (2, 0)),
        (Scoring.TWO_POINTS, (20, 20), (1, 1)),
        (Scoring.DIFFERENCE, (35, 15), (20, 0)),
        (Scoring.DIFFERENCE, (50, 30, 10), (60, 20, 0)),
        (Scoring.GROSS, (35, 15), (35, 15)),
    ],
)
def test_what_a_round_earns(scoring, totals, awarded):
    assert award(totals, scoring) == awarded


@pytest.mark.parametrize(
    ("rules", "twenties", "opener"),
    [
        ("nca", (0, 1), 1),
        ("classic", (1, 0), 1),
        ("classic", (0, 1), 0),
        ("classic", (1, 1), 0),
        ("gross", (1, 2), 0),
        ("three-player", (2, 1, 0), 2),
    ],
)
def test_who_starts_the_next_round(rules, twenties, opener):
    play = Crokinole(rules, discs=2)
    play.play_round((BLUE, RED, GREEN)[: len(twenties)], each=2, twenties=twenties)
    assert (play.match.now.round, play.match.now.seat) == (2, opener)


@pytest.mark.parametrize(
    ("rules", "settings", "rounds", "score", "winner"),
    [
        ("nca", {}, [(1, 0), (0, 1), (1, 1), (1, 0)], (5, 3), 0),
        ("nca", {}, [(0, 0)] * 4, (4, 4), None),
        ("nca-race-5", {}, [(0, 0)] * 5 + [(0, 1)], (5, 7), 1),
        ("nca-race-5", {"play_on_level": False}, [(0, 0)] * 5, (5, 5), None),
        ("classic", {}, [(3, 0), (0, 1), (3, 1)], (100, 20), 0),
        ("classic", {"target": 0, "rounds": 2}, [(1, 0), (0, 2)], (20, 40), 1),
        ("gross", {}, [(3, 2), (2, 1)], (100, 60), 0),
        ("nines", {}, [(3, 0)] * 2 + [(0, 1)] * 7, (120, 140), 1),
        ("nines", {"scoring": Scoring.GROSS}, [(2, 1)] * 9, (360, 180), 0),
    ],
)
def test_a_match_from_the_first_shot_to_the_winner(rules, settings, rounds, score, winner):
    play = Crokinole(rules, discs=3, **settings)
    for twenties in rounds:
        assert not play.match.finished
        play.play_round((RED, BLUE) if play.match.now.side else (BLUE, RED), each=3, twenties=twenties)
    match = play.match
    assert (match.finished, match.score, match.winner, match.warnings) == (True, score, winner, ())


@pytest.mark.parametrize(
    ("hit_first", "sunk", "twenties", "unsure"),
    [(True, RED, (0, 1), False), (True, BLUE, (1, 0), False), (False, RED, (0, 1), True), (False, BLUE, (0, 0), True)],
)
def test_a_twenty_made_by_a_disc_back_from_the_ditch(hit_first, sunk, twenties, unsure):
    play = Crokinole()
    red, disc = play.lay(RED, TEN), play.lay(sunk, FIFTEEN)
    bounce = Exit(3.15 if hit_first else 3.05, disc + 1, DITCH)
    play.shoot(BLUE, FIVE, hits=[red] * hit_first + [disc], moves={disc: HOLE}, exits=[bounce])
    assert (play.last.valid, play.last.twenties, play.last.unsure) == (hit_first, twenties, unsure)
