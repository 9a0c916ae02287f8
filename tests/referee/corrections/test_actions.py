"""One action is one step of Undo, and what a person enters stays with the player whom they meant."""

from dataclasses import replace

import pytest

from referee.corrections.actions import describe, players_and_rules, prepare
from referee.corrections.cuts import carried_names, carry_over, join, split
from referee.model import log
from referee.model.observed import Observation, Palette, Shot
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.kit import BLUE, FIFTEEN, HOLE, RED, WHITE, Carrom, Crokinole

ANN_AND_BOB = log.Names(("Ann", "Bob"))


def by_name(match, numbers):
    return {side.name: number for side, number in zip(match.sides, numbers, strict=True)}


def colours(match):
    return by_name(match, [side.discs for side in match.sides])


def two_rounds():
    """Ann plays blue and shoots first. Round 2 has begun."""
    play = Crokinole(discs=2)
    play.play_round(each=2)
    play.miss(RED)
    play.say(ANN_AND_BOB)
    return play


@pytest.mark.parametrize("edit", [log.DeleteShot, log.AddShot, log.DiscardWarmUp])
@pytest.mark.parametrize("stored_by_the_first_release", [False, True])
def test_twenties_and_names_stay_with_their_player_when_the_first_shooter_changes(edit, stored_by_the_first_release):
    play = two_rounds()
    play.say(log.AddTwenty(0, 2))
    if stored_by_the_first_release:
        play.log = [entry for entry in play.log if not isinstance(entry, log.Action)]
    play.say(edit(play.match.shots[0].id))
    match = play.match
    assert [side.name for side in match.sides] == ["Bob", "Ann"]
    assert (by_name(match, match.twenties), colours(match)) == ({"Ann": 2, "Bob": 0}, {"Ann": BLUE, "Bob": RED})


def test_a_log_of_the_first_release_keeps_its_meaning():
    play = Crokinole()
    first = play.miss(BLUE)
    play.miss(RED)
    play.log += [log.AddTwenty(0), log.DeleteShot(first)]
    assert by_name(play.match, play.match.twenties) == {"Red": 1, "Blue": 0}


@pytest.mark.parametrize("bearings_deg", [(90, 270), ()])
@pytest.mark.parametrize("later", [(), (log.SwapSides(),), (log.Names(("Bob", "Ann")),)])
def test_a_round_typed_before_the_camera_started_stays_with_the_name(bearings_deg, later):
    play = Crokinole()
    play.say(log.Names(("Ann", "Bob"), bearings_deg), log.TypedRound((60, 10)))
    play.miss(RED)
    play.say(*later)
    assert by_name(play.match, play.match.rounds[0].totals) == {"Ann": 60, "Bob": 10}


def test_typed_totals_outlast_new_names_for_both_and_the_shot_that_they_were_hung_on():
    play = two_rounds()
    first = play.match.rounds[0].id
    play.say(log.TypedRound((25, 10), shot=first), log.DeleteShot(first), log.Names(("Robert", "Anne")))
    assert by_name(play.match, play.match.rounds[0].totals) == {"Anne": 25, "Robert": 10}


def test_in_carrom_names_and_white_stay_with_the_seat():
    play = Carrom()
    first = play.strike(0)
    play.strike(1)
    play.strike(0, WHITE)
    play.say(ANN_AND_BOB, log.SetWhite(0), log.DeleteShot(first))
    match = play.match
    assert (colours(match)["Ann"], match.sides[match.shots[-1].side].name) == (WHITE, "Ann")
    play.say(log.AddShot(match.shots[0].id))
    assert [play.match.sides[shot.side].name for shot in play.match.shots] == ["Ann", "Bob", "Ann"]


def test_one_save_is_one_step_and_says_what_it_was():
    play = Crokinole()
    play.miss(BLUE)
    before = play.match
    play.log += prepare(play.log, *players_and_rules(play.log, log.Setup(RULE_SETS["classic"]), ANN_AND_BOB))
    assert (play.match.rules.name, play.match.undo.text) == ("classic", "the change of players and rules")
    play.say(log.Undo())
    assert replace(play.match, redo=None, can_redo=False) == before
    assert play.match.redo.text == "the change of players and rules"


def test_new_rules_after_a_round_judge_the_match_again():
    play = Crokinole()
    play.play_round(twenties=(2, 1))
    play.log += prepare(play.log, *players_and_rules(play.log, log.Setup(RULE_SETS["classic"])))
    assert (play.match.score, play.match.warnings) == ((20, 0), ())
    assert players_and_rules(play.log, log.Setup(RULE_SETS["classic"])) == ()


def test_undo_can_be_aimed_at_one_action_and_repeating_it_changes_nothing():
    play = two_rounds()
    mine = len(play.log)
    play.say(log.AddTwenty(0), log.AddTwenty(1), log.Undo(mine), log.Undo(mine))
    assert (play.match.twenties, describe(play.log, mine)) == ((0, 1), "adding a 20 for Ann")
    play.say(log.Redo(mine), log.Redo(mine))
    assert play.match.twenties == (1, 1)


def test_a_double_click_is_logged_once_but_a_second_twenty_is_a_second_twenty():
    play = Crokinole()
    shot = play.shoot(BLUE, FIFTEEN)
    play.say(log.SetVerdict(shot, False))
    assert prepare(play.log, log.SetVerdict(shot, False)) == ()
    assert play.match.undo.text == "ruling shot 1 of round 1 invalid"
    play.say(log.AddTwenty(0), log.AddTwenty(0))
    assert play.match.twenties == (2, 0)


def test_an_action_that_is_not_undoable_is_passed_over():
    play = Crokinole()
    play.miss(BLUE)
    play.say(log.AddTwenty(0))
    play.log += prepare(play.log, ANN_AND_BOB, undoable=False)
    play.say(log.Undo())
    assert (play.match.named, play.match.twenties, play.match.undo) == (True, (0, 0), None)


def test_no_undo_or_redo_of_a_pause_hides_later_shots():
    play = Crokinole()
    play.miss(BLUE)
    play.say(log.Pause(play.t), log.Pause(play.t, paused=False))
    resumed = play.match.undo.id
    play.miss(RED)
    with pytest.raises(Refusal, match="any more"):
        play.say(log.Undo(resumed))
    play.say(log.Undo())
    assert (play.lengths, play.match.now.paused, play.match.redo) == ([2], False, None)


def test_a_shot_that_is_added_after_the_last_round_goes_into_it():
    play = Crokinole(discs=1, rounds=1)
    play.play_round(each=1)
    play.say(log.AddShot(twenty=True))
    match = play.match
    assert (play.lengths, match.score, match.finished, match.next_match_at) == ([3], (2, 0), True, None)
    with pytest.raises(Refusal, match="match is over"):
        play.say(log.TypedRound((5, 0)))
    play.say(log.TypedRound((0, 5), shot=match.rounds[0].id))
    assert (play.match.score, play.match.undo.text) == ((0, 2), "typing 0\N{EN DASH}5 for round 1")


def test_a_third_name_is_refused_and_so_are_rules_that_would_drop_one():
    with pytest.raises(Refusal, match=r"2 or 4 players\. You have named 3"):
        Crokinole().say(log.Names(("A", "B", "C")))
    play = Crokinole("three-player")
    play.say(log.Names(("A", "B", "C")))
    with pytest.raises(Refusal, match="named 3"):
        play.say(log.Setup(RULE_SETS["nca"]))


def test_a_split_and_a_join_keep_names_and_twenties_with_their_players():
    play = two_rounds()
    play.say(log.AddTwenty(0, 2))
    first, second = split(play.log, play.match.rounds[1].id, same_players=True)
    part = replay(second)
    assert (by_name(part, part.twenties), part.sides[0].name) == ({"Ann": 2, "Bob": 0}, "Bob")
    second += prepare(second, log.AddTwenty(0))
    for head in (first, [log.Names(()) if isinstance(entry, log.Names) else entry for entry in first]):
        joined = replay(join(head, second))
        assert (by_name(joined, joined.twenties), colours(joined)["Ann"]) == ({"Ann": 2, "Bob": 1}, BLUE)


def test_a_second_recording_joins_on_although_its_camera_numbered_the_colours_the_other_way():
    first, second = Crokinole(discs=1), Crokinole(discs=1)
    first.play_round(each=1, twenties=(1, 0))
    second.log.append(Palette(0.0, ((BLUE, "#af2226"), (RED, "#2456a6"))))
    second.seats = {BLUE: 270, RED: 90}
    second.play_round(each=1, twenties=(0, 1))
    joined = replay(join(first.log, second.log, shift_s=100))
    assert (by_name(joined, joined.score), joined.shots[2].t) == ({"Blue": 4, "Red": 0}, 103)


def test_in_a_rematch_each_player_keeps_their_colour_whoever_starts():
    rematch = Crokinole()
    rematch.log += carried_names(two_rounds().log)
    rematch.miss(RED)
    assert colours(rematch.match) == {"Ann": BLUE, "Bob": RED}


def test_a_new_reading_keeps_each_correction_whose_shot_is_found_again():
    play = Crokinole()
    false = play.miss(RED)
    play.shoot(BLUE, FIFTEEN)
    play.say(log.SetValue(play.shot_disc, 10))
    play.say(log.SetVerdict(play.shoot(RED, HOLE), True), log.SetVerdict(false, True), log.Names(("Bob", "Ann")))
    play.say(log.AddTwenty(1))
    seen = [entry for id_, entry in enumerate(play.log) if isinstance(entry, Observation) and id_ != false]
    match = replay(carry_over(play.log, [replace(e, t=e.t + 0.1) if isinstance(e, Shot) else e for e in seen]))
    assert (by_name(match, match.rounds[0].totals), len(match.shots)) == ({"Ann": 30, "Bob": 20}, 2)
