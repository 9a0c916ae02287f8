"""Relaxed play, practice, a game with no camera, and what the referee says of them."""

import pytest

from referee.analysis.practice import Practice, practice
from referee.analysis.statistics import figures, shot_map, tallies
from referee.corrections.actions import prepare
from referee.model import log
from referee.model.board import Game
from referee.model.match import MarkKind
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.kit import (
    BLACK,
    BLUE,
    DITCH,
    FIFTEEN,
    HOLE,
    QUEEN,
    RED,
    STRIKER,
    TEN,
    WHITE,
    Carrom,
    Crokinole,
    polar,
)


def relaxed(play):
    play.say(log.Setup(play.rules, relaxed=True))
    return play


def test_a_relaxed_game_polices_neither_turns_nor_starts():
    play = relaxed(Crokinole())
    for colour in (BLUE, BLUE, RED, RED, RED, BLUE):
        play.shoot(colour, HOLE, start=polar(220, 10))
    play.miss(BLUE)
    assert (play.match.twenties, play.unsure, play.last.headline) == ((3, 3), [], "Miss")


@pytest.mark.parametrize("first", [0, 1])
def test_two_may_play_against_one(first):
    play = relaxed(Crokinole())
    play.say(log.Names(("Ann", "Dad", "Cy"), (90, 180, 270)))
    for colour, seat in ([(BLUE, 90), (RED, 180), (BLUE, 270), (RED, 180)] * 5)[first : first + 16]:
        play.shoot(colour, HOLE if colour is BLUE else DITCH, seat=seat)
    match = play.match
    assert {match.seats[shot.seat].name for shot in match.shots} == {"Ann", "Dad", "Cy"}
    assert match.rounds[0].summary.endswith(" win the round, 160 to 0: 2 points.")
    assert (play.unsure, match.sides[1 - first].name) == ([], "Dad")


def test_a_shot_taken_again_shows_where_the_discs_were():
    play = Crokinole()
    play.crowd(1)
    blue = play.discs[play.shot_disc]
    play.say(log.TakeAgain(play.shoot(RED, TEN, hits=[blue.id], moves={blue.id: DITCH})))
    now = play.match.now
    assert [(mark.kind, mark.colour) for mark in now.marks] == [(MarkKind.PUT_BACK, BLUE), (MarkKind.TAKE_OFF, RED)]
    assert (now.side, now.marks[0].at_mm, play.lengths) == (1, blue.at_mm, [1])
    play.discs = {blue.id: blue}
    play.settle()
    assert (play.match.now.waiting, play.match.now.todo) == (False, "Take the shot again.")
    play.miss(RED)
    assert (play.lengths, play.unsure, play.match.now.marks) == ([2], [], ())


def test_one_player_practises_open_twenties_with_any_discs():
    play = Crokinole(players=1)
    for number, made in enumerate([1, 1, 1, 0, 1, 0, 0, 0, 1, 1] * 4):
        play.shoot((BLUE, RED)[number % 3 == 0], HOLE if made else TEN, seat=90)
        play.clear()
    match = play.match
    assert (len(match.sides), match.finished, play.unsure, match.now.todo) == (1, False, [], "")
    assert (practice(match), practice(match).rate) == (Practice(40, 24, 2, 5, None), 0.6)
    assert sum(not trace.scored for trace in shot_map(match, 0)) == 16
    assert (match.rounds[0].summary, tallies(match)[0].open_tries) == ("20s: 4 of 8.", 40)


def test_one_player_practises_clearing_a_carrom_board():
    play = Carrom(players=1)
    for pocketed in [(), (WHITE,) * 9, (STRIKER,), (BLACK,) * 9, (QUEEN,)]:
        play.strike(0, *pocketed)
    play.set_up()
    play.strike(0, BLACK)
    match = play.match
    assert (practice(match), play.unsure, match.now.left) == (Practice(6, 4, 3, 3, 5), [], (18,))
    assert match.rounds[0].summary == "Cleared the board in 5 strokes."


def test_a_game_with_no_camera_says_who_starts_and_who_won():
    entries = prepare([], log.Setup(RULE_SETS["classic"]), log.Names(("Ann", "Bob")), log.TypedRound((75, 15)))
    match = replay(entries)
    assert (match.now.round, match.now.side, match.rounds[0].summary) == (
        2,
        1,
        "Ann wins the round, 75 to 15: 60 points.",
    )
    assert replay(entries + prepare(entries, log.TypedRound((45, 5)))).winner == 0


def test_the_call_says_whose_twenty_it_is_and_what_does_not_count():
    play = Crokinole()
    play.crowd(1)
    play.shoot(RED, TEN, hits=[play.shot_disc], moves={play.shot_disc: HOLE})
    assert (play.last.headline, play.last.reason) == ("20 for Blue", "Hit an opposing disc. That is a 20 for Blue.")
    play.shoot(BLUE, HOLE)
    assert (play.last.reason, play.match.now.todo) == ("Must hit an opposing disc.", "The 20 doesn't count.")


def test_the_carrom_call_says_what_follows_and_why_the_board_is_worth_its_points():
    play = Carrom()
    play.strike(0, BLACK)
    assert play.last.reason == "Pocketed a black coin. Opponent's coin: turn over."
    play.strike(1, QUEEN, *[BLACK] * 4)
    play.strike(1)
    play.strike(0, STRIKER)
    assert play.match.now.todo == "A coin is owed."
    play.strike(1)
    play.strike(0, WHITE)
    play.put_back(WHITE)
    play.strike(0, *[WHITE] * 9)
    match = play.match
    assert match.rounds[0].summary == "Player 1 wins the board: 4 points, for 4 black coins left."
    assert ([side.discs for side in match.sides], match.now.colours) == ([WHITE, BLACK], (BLACK, WHITE))


def test_statistics_with_nothing_behind_them_are_left_out():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    assert [figure.label for figure in figures(tallies(play.match)[0], Game.CROKINOLE)] == [
        "20s",
        "Open 20s",
        "Invalid shots",
    ]
