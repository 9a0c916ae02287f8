"""Boards, colours and pieces put back, through a camera that makes mistakes."""

from dataclasses import replace

import pytest

from referee.model.board import CarromBoard, Disc
from referee.model.log import AddShot, ConfirmRound, SetPocketed, Setup, SetVerdict, SetWhite
from referee.model.match import Queen
from referee.model.observed import Calibrated, Certainty
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.kit import BLACK, QUEEN, STRIKER, WHITE, Carrom


def test_a_strokes_discs_hold_the_coin_where_it_was_put_back():
    play = Carrom()
    play.strike(0, WHITE)
    play.strike(0, STRIKER)
    assert (play.match.now.waiting, len(play.last.discs)) == (True, 19)
    play.put_back(WHITE)
    assert not play.match.now.waiting
    play.strike(1)
    assert {d.at_mm for d in play.match.shots[1].discs} == {d.at_mm for d in play.last.observed.before}
    assert play.unsure == []


def test_a_coin_that_is_not_put_back_makes_the_foul_unsure_and_stays_down():
    play = Carrom()
    play.strike(0, WHITE)
    play.strike(0, STRIKER)
    play.strike(1)
    assert (play.unsure, play.match.now.left) == ([1], (8, 9))


def test_a_queen_that_is_not_put_back_is_credited_and_flagged():
    play = Carrom()
    play.strike(0, QUEEN)
    play.strike(0)
    play.strike(1)
    assert (play.unsure, play.match.now.queen) == ([1], Queen.COVERED)
    assert "queen" in play.match.rounds[0].doubts[0]


def test_a_set_that_lacks_a_coin_is_counted_at_the_break():
    play = Carrom()
    play.take_off(play.find(WHITE))
    play.strike(0, STRIKER)
    assert play.match.now.dues == (1, 0)


def test_setting_up_the_next_board_piece_by_piece_changes_nothing():
    play = Carrom()
    play.strike(0, QUEEN, *[WHITE] * 9)
    play.clear()
    for colour in (QUEEN, WHITE, BLACK, WHITE):
        play.put_back(colour)
        assert (play.match.score, len(play.last.discs)) == ((12, 0), 9)
    play.set_up()
    play.strike(1)
    assert (play.match.score, len(play.match.rounds), play.unsure) == ((12, 0), 2, [])


def test_pocketing_the_leftovers_is_no_new_board():
    play = Carrom()
    play.strike(0, QUEEN, *[WHITE] * 9)
    play.strike(1, BLACK)
    play.strike(1, BLACK)
    play.set_up()
    play.strike(1)
    assert play.lengths == [1, 1]


@pytest.mark.parametrize("slider", [0, 1])
def test_a_stroke_that_touched_nothing_and_cost_no_turn_was_the_striker_being_moved(slider):
    play = Carrom()
    play.strike(0)
    play.strike(slider, touch=False)
    play.strike(1)
    assert ([shot.seat for shot in play.match.shots], play.unsure) == ([0, 1], [])


def test_a_board_set_up_again_early_is_scored_as_it_stood_and_flagged():
    play = Carrom().reach(white=1, black=4, queen=WHITE)
    play.set_up()
    play.strike(1)
    assert (play.match.score, len(play.match.rounds[0].doubts)) == ((7, 0), 1)


def test_a_board_that_only_seemed_won_goes_on():
    play = Carrom().reach(white=1, queen=WHITE)
    play.strike(0, WHITE)
    play.put_back(WHITE)
    play.strike(1)
    assert (len(play.match.rounds), play.match.score, bool(play.unsure)) == (1, (0, 0), True)


def test_on_a_board_joined_late_the_play_shows_who_is_black():
    play = Carrom()
    play.strike(0, QUEEN, WHITE, *[BLACK] * 7)
    del play.log[2:]
    play.strike(1, BLACK)
    play.strike(1, BLACK)
    (board,) = play.match.rounds
    assert (board.partial, board.white, board.totals, board.awarded) == (True, 1, (8, 0), (0, 0))
    play.say(ConfirmRound(board.id))
    assert play.match.score == (8, 0)


def test_a_person_can_say_who_is_white():
    play = Carrom()
    play.strike(0, BLACK)
    play.say(SetWhite(1))
    assert (play.match.rounds[0].white, play.match.now.seat) == (1, 0)


def test_a_coin_that_vanished_is_taken_as_pocketed_and_flagged():
    play = Carrom()
    play.strike(0, WHITE)
    play.log[-1] = replace(play.log[-1], exits=())
    assert (play.last.pocketed, play.last.unsure) == ((WHITE,), True)


def test_a_coin_that_may_have_gone_down_but_shows_again_did_not():
    play = Carrom()
    play.strike(0, WHITE)
    play.log[-1] = replace(play.log[-1], exits=(replace(play.log[-1].exits[0], certainty=Certainty.POSSIBLE),))
    play.put_back(WHITE)
    assert (play.last.pocketed, play.match.now.seat) == ((), 1)


@pytest.mark.parametrize("turns_up", [False, True])
def test_a_coin_that_may_have_gone_down_is_flagged_if_the_next_stroke_turns_one_up(turns_up):
    play = Carrom()
    play.strike(0, WHITE, WHITE)
    seen, guessed = play.log[-1].exits
    play.log[-1] = replace(play.log[-1], exits=(seen, replace(guessed, certainty=Certainty.POSSIBLE)))
    play.strike(0)
    play.log[-1] = replace(play.log[-1], after=play.log[-1].after + (Disc(999, WHITE, (0, 0)),) * turns_up)
    assert (0 in play.unsure) == turns_up


def test_a_coin_missed_in_the_opening_cluster_raises_no_flag():
    play = Carrom()
    play.strike(0)
    play.log[-1] = replace(play.log[-1], before=play.log[-1].before[:-1])
    play.strike(1)
    assert (play.unsure, len(play.match.shots[0].discs)) == ([], 19)


def test_a_red_circle_taken_once_for_a_queen_changes_no_score():
    play = Carrom().reach(white=2, black=5, queen=BLACK)
    play.discs[999] = Disc(999, QUEEN, (219, 253))
    play.strike(0, WHITE, scatter=False)
    del play.discs[999]
    play.strike(0, WHITE)
    assert play.match.score == (5, 0)


@pytest.mark.parametrize("penalised", [False, True])
@pytest.mark.parametrize("y_mm", [241, 225], ids=["doubtful", "clear"])
def test_a_start_off_the_base_follows_the_players(y_mm, penalised):
    play = Carrom("icf").reach(white=6)
    play.strike(0, start=(0, y_mm))
    play.put_back(*[WHITE] * penalised)
    play.strike(1)
    stroke = play.match.shots[-2]
    assert (stroke.valid, stroke.unsure) == (not penalised, y_mm == 241 or not penalised)


def test_after_a_cut_the_seats_follow_the_turn():
    play = Carrom()
    play.strike(0)
    play.log.append(Calibrated(play.t, CarromBoard(), (), new_view=True))
    play.seats = (180, 0)
    play.strike(1)
    play.strike(0)
    assert ([shot.seat for shot in play.match.shots], play.unsure) == ([0, 1, 0], [])


def test_a_person_can_mend_what_went_down_or_overturn_a_foul():
    play = Carrom()
    stroke = play.strike(0, STRIKER)
    play.say(SetVerdict(stroke, True))
    assert (play.last.valid, play.match.now.dues) == (True, (0, 0))
    play.say(SetPocketed(stroke, (WHITE,)))
    assert (play.last.pocketed, play.match.now.seat, play.match.now.left) == ((WHITE,), 0, (8, 9))


def test_a_board_can_be_played_by_hand_with_no_camera():
    strokes = [(WHITE, WHITE), (STRIKER,), (BLACK,), (), (QUEEN,), (WHITE,) * 8]
    match = replay([Setup(RULE_SETS["traditional"]), *(AddShot(pocketed=pocketed) for pocketed in strokes)])
    assert [shot.side for shot in match.shots] == [0, 0, 1, 1, 0, 0]
    assert (match.score, match.rounds[0].coins_left, match.rounds[0].queen) == ((11, 0), (0, 8), 0)


@pytest.mark.parametrize("next_seat, pocketed", [(1, ()), (0, (WHITE,))])
def test_a_pocketed_coin_that_is_put_back_as_the_turn_passes_had_jumped(next_seat, pocketed):
    play = Carrom()
    play.strike(0, WHITE)
    play.put_back(WHITE)
    play.strike(next_seat)
    assert (play.match.shots[0].pocketed, play.unsure) == (pocketed, [0])


def test_a_coin_that_seemed_to_jump_and_stays_off_as_the_turn_goes_on_was_pocketed():
    play = Carrom()
    play.strike(0, jumps=[WHITE])
    play.strike(0)
    assert (play.match.shots[0].pocketed, play.unsure) == ((WHITE,), [0])
