"""Rounds, seats and the board being the truth, through a camera that makes mistakes."""

from dataclasses import replace

import pytest

from referee.model.board import CrokinoleBoard
from referee.model.log import ConfirmRound, Pause
from referee.model.observed import Calibrated, Certainty, Gap
from referee.replay import replay
from tests.referee.kit import BLUE, DITCH, FIFTEEN, FIVE, GREEN, HOLE, RED, TEN, Crokinole, polar


def test_nothing_is_known_before_the_board_is_found():
    assert (replay([]).game, replay([]).rounds) == (None, ())
    assert replay([Calibrated(1.0, CrokinoleBoard(), ())]).rules.name == "nca"


def test_side_0_is_whoever_shoots_first():
    play = Crokinole()
    play.shoot(RED, FIFTEEN)
    match = play.match
    assert [(side.name, side.colour) for side in match.sides] == [("Red", "#af2226"), ("Blue", "#2456a6")]
    assert (match.now.side, match.now.left, match.now.hammer) == (1, (7, 8), 1)


def test_a_round_is_scored_as_it_lay_before_the_clearing():
    play = Crokinole()
    play.crowd(16)
    play.clear()
    play.miss(RED)
    first, second = play.match.rounds
    assert (first.totals, first.awarded, first.doubts, second.awarded) == ((80, 85), (0, 2), (), (0, 0))
    assert (play.unsure, play.match.discs_each) == ([], 8)


@pytest.mark.parametrize("empty_board", [False, True])
def test_a_round_that_goes_on_past_eight_discs_is_one_of_twelve(empty_board):
    play = Crokinole()
    shoot = (lambda shots: play.play_round(each=shots // 2)) if empty_board else (lambda shots: play.crowd(shots))
    shoot(16)
    assert play.match.rounds[0].finished
    shoot(2)
    assert (play.match.rounds[0].finished, play.match.score, play.match.now.left) == (False, (0, 0), (3, 3))
    shoot(6)
    assert (play.lengths, play.match.discs_each, play.match.rounds[0].finished) == ([24], 12, True)


def test_on_an_empty_board_the_other_starter_shows_the_new_round():
    play = Crokinole()
    play.play_round()
    play.play_round((RED, BLUE))
    assert (play.lengths, play.unsure) == ([16, 16], [])


@pytest.mark.parametrize("way", [1, -1], ids=["as played", "mirrored"])
def test_four_seats_are_doubles_and_the_start_moves_one_seat_on(way):
    play = Crokinole()
    for turn in range(24):
        play.miss((BLUE, RED)[turn % 2], seat=90 * way * turn % 360)
    match = play.match
    assert [shot.seat for shot in match.shots[:5]] == [way * turn % 4 for turn in range(5)]
    assert (play.lengths, match.discs_each, match.now.seat, play.unsure) == ([24], 12, way % 4, [])


def test_starts_all_along_the_quadrant_are_one_seat():
    play = Crokinole()
    for turn, offset_deg in enumerate([46, -47, -40, 44, 0, -46, 47, 10, -44, 46]):
        seat = (90, 270)[turn % 2] + offset_deg
        play.shoot((BLUE, RED)[turn % 2], HOLE, seat=seat)
    assert (len(play.match.seats), play.match.twenties, play.unsure) == (2, (5, 5), [])


def test_two_players_may_sit_side_by_side_or_change_places():
    play = Crokinole()
    play.seats = {BLUE: 90, RED: 180}
    play.play_round(twenties=(8, 8))
    play.seats = {BLUE: 270, RED: 0}
    play.play_round((RED, BLUE), twenties=(8, 8))
    assert (play.match.twenties, play.unsure) == ((16, 16), [])


def test_three_sides_count_clockwise():
    play = Crokinole("three-player")
    play.play_round((RED, GREEN, BLUE), twenties=(0, 2, 1))
    assert [side.name for side in play.match.sides] == ["Red", "Green", "Blue"]
    assert (play.match.score, play.unsure) == ((60, 20, 0), [])


def test_a_round_joined_late_awards_nothing_until_it_is_confirmed():
    play = Crokinole()
    play.lay(BLUE, FIVE)
    play.lay(RED, FIVE)
    play.crowd(3)
    play.clear()
    (round_,) = play.match.rounds
    assert (round_.partial, round_.finished, round_.totals, round_.awarded) == (True, True, (30, 20), (0, 0))
    assert "start was not seen" in play.match.warnings[0]
    play.say(ConfirmRound(round_.id))
    assert (play.match.score, play.match.warnings) == ((2, 0), ())


def test_a_round_cleared_early_is_scored_as_it_stood_and_flagged():
    play = Crokinole()
    play.crowd(5)
    play.clear()
    play.miss(RED)
    first = play.match.rounds[0]
    assert (first.totals, first.awarded, play.lengths) == ((35, 20), (2, 0), [5, 1])
    assert "cleared early" in first.doubts[0]


def test_a_board_that_seemed_empty_for_a_moment_ends_nothing():
    play = Crokinole()
    play.crowd(6)
    discs = dict(play.discs)
    play.clear()
    play.discs = discs
    play.crowd(1)
    assert (play.lengths, play.unsure) == ([7], [])


def test_the_referee_waits_for_a_dead_disc_to_be_taken_off():
    play = Crokinole()
    play.shoot(BLUE, TEN)
    play.settle()
    assert (play.match.now.waiting, play.match.now.todo, play.match.now.discs) == (True, "Remove the blue disc.", ())
    play.take_off(play.shot_disc)
    assert not play.match.now.waiting
    play.shoot(RED, HOLE)
    assert (play.last.valid, play.unsure) == (True, [])


def test_a_dead_disc_left_lying_makes_the_shot_unsure_and_is_in_play():
    play = Crokinole()
    play.shoot(BLUE, TEN)
    play.shoot(RED, HOLE)
    first, second = play.match.shots
    assert (first.valid, first.unsure, len(first.discs), second.valid) == (False, True, 1, False)


def test_removing_a_good_disc_makes_the_shot_unsure():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    play.clear()
    play.shoot(RED, HOLE)
    first, second = play.match.shots
    assert (first.valid, first.unsure, first.discs, second.valid) == (True, True, (), True)


@pytest.mark.parametrize("taken_off", [False, True])
@pytest.mark.parametrize("doubt", ["contact", "line", "start"])
def test_a_call_too_near_to_tell_follows_the_players(doubt, taken_off):
    play = Crokinole()
    if doubt == "contact":
        play.shoot(BLUE, TEN, hits=[play.lay(RED, TEN)], certainty=Certainty.POSSIBLE)
    elif doubt == "line":
        play.shoot(BLUE, 119)
    else:
        play.shoot(BLUE, FIFTEEN, start=polar(280, 90))
    assert (play.last.valid, play.last.unsure) == (True, True)
    play.take_off(*[play.shot_disc] * taken_off)
    play.miss(RED)
    assert (play.match.shots[0].valid, play.match.shots[0].unsure) == (not taken_off, True)


def test_a_doubtful_contact_that_changes_no_verdict_is_not_flagged():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN, hits=[play.lay(BLUE, TEN)], certainty=Certainty.POSSIBLE)
    assert (play.last.valid, play.last.unsure) == (True, False)


def test_a_disc_that_seemed_to_lean_is_a_twenty_if_the_players_lift_it():
    play = Crokinole()
    play.shoot(BLUE, 2)
    assert (play.last.twenties, play.last.unsure) == ((0, 0), True)
    play.clear()
    assert play.last.twenties == (1, 0)


def test_bad_starts_are_no_longer_called_once_players_keep_playing_on():
    play = Crokinole()
    for colour in (BLUE, RED, BLUE):
        play.shoot(colour, FIFTEEN, hits=list(play.discs)[-1:], start=polar(250, play.seats[colour]))
    assert ([shot.valid for shot in play.match.shots], play.unsure) == ([True] * 3, [0, 1])
    assert "no longer called" in play.match.warnings[0]


@pytest.mark.parametrize("missed", [1, 7, 14, 15, 16])
def test_a_missed_shot_costs_no_round(missed):
    play = Crokinole()
    for order in ((BLUE, RED), (RED, BLUE)):
        play.crowd(16, order)
        play.settle()
        play.clear()
    good = play.match
    shot = good.shots[missed]
    del play.log[shot.id]
    assert [round_.totals for round_ in play.match.rounds] == [round_.totals for round_ in good.rounds]
    assert len(play.unsure) <= 1
    assert play.match.rounds[missed // 16].doubts


def test_a_false_shot_is_left_out_with_a_flag_and_costs_no_round():
    play = Crokinole()
    play.crowd(6)
    play.miss(RED)
    play.crowd(10)
    play.clear()
    assert (play.lengths, play.unsure, play.match.rounds[0].totals, play.match.discs_each) == ([16], [6], (80, 85), 8)


def test_a_flick_while_clearing_up_does_not_change_the_round():
    play = Crokinole()
    play.crowd(16)
    red = play.shot_disc
    play.shoot(BLUE, HOLE, hits=[red], moves={red: DITCH})
    play.clear()
    assert (play.match.rounds[0].totals, play.lengths) == ((80, 85), [16])


def test_a_colour_misread_once_changes_nothing():
    play = Crokinole()
    play.crowd(4)
    good = play.match
    second = play.log[good.shots[1].id]
    play.log[good.shots[1].id] = replace(second, before=(replace(second.before[0], colour=RED),))
    assert [(s.valid, s.discs, s.unsure) for s in play.match.shots] == [(s.valid, s.discs, False) for s in good.shots]


def test_the_seat_and_the_turn_outvote_a_misread_shot_disc():
    play = Crokinole()
    play.play_round(each=2)
    play.shoot(RED, HOLE, seat=play.seats[BLUE])
    assert (play.last.side, play.last.twenties, play.last.unsure) == (0, (1, 0), True)


def test_a_nudged_disc_with_a_new_id_and_a_hidden_one_are_the_same_discs():
    play = Crokinole()
    play.crowd(2)
    blue, red = play.discs.values()
    play.discs = {
        900: replace(blue, id=900, at_mm=(blue.at_mm[0] + 8, blue.at_mm[1])),
        red.id: replace(red, seen=False),
    }
    play.crowd(1)
    assert (play.unsure, len(play.last.discs)) == ([], 3)


@pytest.mark.parametrize("seen_later", [False, True])
def test_a_disc_lost_on_the_last_shot_is_found_again_or_flagged(seen_later):
    play = Crokinole()
    play.crowd(16)
    play.log[-1] = replace(play.log[-1], after=play.log[-1].after[:-1])
    if seen_later:
        play.settle()
    assert (play.match.rounds[0].totals, play.last.unsure) == ((80, 70 + 15 * seen_later), not seen_later)


@pytest.mark.parametrize("changed", [False, True])
def test_after_a_gap_only_a_changed_board_is_flagged(changed):
    play = Crokinole()
    play.crowd(2)
    play.log.append(Gap(play.t, play.t + 65, "The camera was unplugged."))
    if changed:
        play.lay(RED, FIVE)
    play.crowd(1)
    assert (play.unsure, play.match.warnings) == ([2] * changed, ("From 0:08 to 1:13: The camera was unplugged.",))


def test_after_a_cut_the_seats_follow_the_colours():
    play = Crokinole()
    play.crowd(4)
    play.log.append(Calibrated(play.t, CrokinoleBoard(), (), new_view=True))
    play.discs = {n + 50: replace(d, id=n + 50, at_mm=(-d.at_mm[1], d.at_mm[0])) for n, d in play.discs.items()}
    play.ids, play.seats = iter(range(500, 600)), {BLUE: 180, RED: 0}
    play.crowd(4)
    assert ([shot.side for shot in play.match.shots], play.lengths, play.unsure) == ([0, 1] * 4, [8], [])


def test_while_paused_flicks_are_not_shots_and_the_clock_stands():
    play = Crokinole("strict")
    play.miss(BLUE)
    play.say(Pause(play.t))
    play.miss(BLUE, wait_s=100)
    assert (play.match.now.paused, play.match.now.deadline_t) == (True, None)
    play.say(Pause(play.t, paused=False))
    play.miss(RED)
    assert (play.lengths, play.unsure) == ([2], [])
