"""A person outranks the camera."""

from dataclasses import replace

import pytest

from referee.corrections.checks import check
from referee.corrections.cuts import join, split
from referee.model import log
from referee.model.observed import Gap
from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.kit import BLUE, DITCH, FIFTEEN, FIVE, HOLE, QUEEN, RED, TEN, WHITE, Carrom, Crokinole, polar


def totals(play):
    return play.match.rounds[-1].totals


def test_overturning_a_call_gives_the_twenty_and_undo_and_redo_retrace_it():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    shot = play.shoot(RED, HOLE)
    seen = [totals(play)]
    for entry in (log.SetVerdict(shot, True), log.Undo(), log.Redo()):
        play.say(entry)
        seen.append(totals(play))
    assert seen == [(15, 0), (15, 20), (15, 0), (15, 20)]
    play.say(log.Undo(), log.SwapSides())
    assert (play.match.can_undo, play.match.can_redo) == (True, False)


def test_confirming_an_unsure_call_clears_it():
    play = Crokinole()
    shot = play.shoot(BLUE, FIFTEEN, doubts=("A hand hid the board.",))
    assert play.last.doubts == ("A hand hid the board.",)
    play.say(log.SetVerdict(shot, True))
    assert (play.last.valid, play.last.unsure, play.last.corrected) == (True, False, True)


@pytest.mark.parametrize(("must_be_hit", "after"), [(False, (10, 20)), (True, (10, 0))])
def test_a_restored_disc_scores_until_the_round_ends_and_need_not_be_hit(must_be_hit, after):
    play = Crokinole(restored_must_be_hit=must_be_hit, discs=1)
    shot = play.shoot(BLUE, TEN)
    play.clear()
    play.shoot(RED, HOLE)
    play.say(log.SetVerdict(shot, True))
    assert (totals(play), play.unsure) == (after, [1] * must_be_hit)
    play.miss(RED)
    assert totals(play) == (0, 0)


def test_a_restored_disc_that_players_put_back_counts_once():
    play = Crokinole()
    shot = play.shoot(BLUE, TEN)
    was = play.discs[play.shot_disc]
    play.clear()
    play.say(log.SetVerdict(shot, True))
    play.discs[999] = replace(was, id=999, at_mm=(was.at_mm[0] + 6, was.at_mm[1]))
    play.miss(RED)
    assert totals(play) == (10, 0)
    play.miss(BLUE)
    play.shoot(RED, DITCH, hits=[999], moves={999: DITCH})
    assert totals(play) == (0, 0)


def test_a_disc_ruled_out_afterwards_scores_nothing_but_later_shots_stand():
    play = Crokinole()
    shot = play.shoot(BLUE, FIFTEEN)
    play.shoot(RED, HOLE)
    play.say(log.SetVerdict(shot, False))
    assert (totals(play), play.last.valid, play.unsure) == ((0, 0), False, [])


def test_a_value_holds_until_the_disc_moves():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    blue = play.shot_disc
    play.say(log.SetValue(blue, 10))
    play.miss(RED)
    assert (totals(play), play.last.discs[0].corrected) == ((10, 0), True)
    play.miss(BLUE)
    play.shoot(RED, DITCH, hits=[blue], moves={blue: FIVE})
    assert totals(play) == (5, 0)


def test_a_new_colour_for_an_earlier_disc_flags_the_verdicts_that_it_changes():
    play = Crokinole()
    disc = play.lay(BLUE, TEN)
    first = play.miss(BLUE)
    play.shoot(RED, HOLE)
    play.say(log.SetColour(disc, RED, first))
    assert (totals(play), play.last.valid, play.unsure) == ((0, 30), True, [1])


@pytest.mark.parametrize("found", ["at rest", "only as it is hit"])
def test_an_added_disc_counts_once_and_stops_counting_when_knocked_off(found):
    play = Crokinole()
    play.miss(BLUE)
    play.say(log.AddDisc(BLUE, polar(TEN, 4)))
    play.shoot(RED, HOLE)
    assert (totals(play), play.last.valid) == ((10, 0), False)
    blue = play.lay(BLUE, TEN)
    play.discs[blue] = replace(play.discs[blue], at_mm=polar(TEN, 0))
    if found == "at rest":
        play.settle()
        assert len(play.match.now.discs) == 1
        play.miss(BLUE)
        assert totals(play) == (10, 0)
    play.shoot(RED, DITCH, hits=[blue], moves={blue: DITCH})
    if found != "at rest":
        play.log[-1] = replace(play.log[-1], before=())
    assert (totals(play), play.last.valid) == ((0, 0), True)


def test_an_added_disc_can_be_changed_and_removed_again():
    play = Crokinole()
    play.miss(BLUE)
    disc = -play.say(log.AddDisc(BLUE, (0, TEN)))
    play.say(log.SetColour(disc, RED), log.SetValue(disc, 5))
    assert totals(play) == (0, 5)
    play.say(log.RemoveDisc(disc))
    assert totals(play) == (0, 0)


def test_a_removed_disc_stays_removed_while_the_camera_goes_on_seeing_it():
    play = Crokinole(discs=1)
    peg = play.lay(RED, TEN)
    play.settle()
    play.say(log.RemoveDisc(peg))
    play.play_round(each=1, twenties=(1, 0))
    play.play_round((RED, BLUE), each=1, twenties=(1, 0))
    assert (play.match.score, play.match.warnings, play.unsure) == ((4, 0), (), [])


def test_twenties_can_be_added_to_and_removed_from_a_finished_round():
    play = Crokinole(discs=1)
    play.play_round(each=1, twenties=(1, 0))
    last = play.last.id
    play.miss(RED)
    play.say(log.AddTwenty(0, -1, last), log.AddTwenty(1, 1, last))
    assert (play.match.rounds[0].totals, play.match.score, play.match.twenties) == ((0, 20), (0, 2), (0, 1))


def test_adding_the_missed_shot_clears_the_flags():
    play = Crokinole()
    play.play_round(twenties=(0, 1))
    del play.log[4]
    assert 1 in play.unsure
    play.say(log.AddShot(play.match.shots[1].id, twenty=True))
    assert ([shot.side for shot in play.match.shots], play.unsure) == ([0, 1] * 8, [])
    assert (totals(play), play.match.warnings) == ((0, 20), ())


def test_adding_a_missed_first_shot_makes_its_player_side_0():
    play = Crokinole()
    play.say(log.AddShot(play.shoot(RED, HOLE), valid=False))
    assert ([side.name for side in play.match.sides], totals(play), play.unsure) == (["Blue", "Red"], (0, 20), [])


def test_deleting_a_false_shot_clears_the_flags():
    play = Crokinole()
    play.miss(BLUE)
    false = play.shoot(RED, HOLE)
    play.miss(RED)
    play.say(log.DeleteShot(false))
    assert (play.lengths, play.unsure, totals(play)) == ([2], [], (0, 0))


def test_changing_the_turn_or_the_shooter():
    play = Crokinole()
    play.miss(BLUE)
    play.say(log.SetTurn(0))
    assert play.match.now.seat == 0
    shot = play.shoot(BLUE, HOLE)
    assert play.unsure == []
    play.say(log.SetTurn(1, shot))
    assert (play.last.side, totals(play)) == (1, (0, 20))


def test_rounds_can_be_split_and_joined():
    play = Crokinole()
    play.play_round(each=2, twenties=(1, 2))
    play.say(log.EndRound(play.match.shots[1].id))
    assert (play.lengths, play.match.score, play.match.warnings) == ([2, 2], (1, 1), ())
    play.say(log.JoinRounds(play.match.rounds[1].id))
    assert (play.lengths, play.match.score) == ([4], (0, 0))


def test_warm_up_is_discarded():
    play = Crokinole()
    play.crowd(3, (RED, BLUE))
    play.say(log.DiscardWarmUp())
    play.clear()
    play.shoot(BLUE, HOLE)
    assert (play.lengths, play.match.sides[0].name, totals(play), play.match.warnings) == ([1], "Blue", (20, 0), ())


def test_with_the_camera_gone_a_match_is_finished_by_hand():
    play = Crokinole(discs=2)
    play.crowd(2)
    play.log.append(Gap(play.t, play.t + 5, "The camera was lost."))
    play.say(log.AddShot(twenty=True), log.AddShot(), log.AddDisc(RED, (0, FIVE)))
    assert (totals(play), play.match.score) == ((30, 20), (2, 0))
    play.say(log.AddShot(), log.TypedRound((10, 40), (0, 2)), log.TypedRound((5, 5)), log.TypedRound((15, 5)))
    match = play.match
    assert (play.lengths, match.score, match.twenties, match.winner) == ([4, 1, 0, 0], (5, 3), (1, 2), 0)
    play.say(log.TypedRound((0, 5), shot=match.rounds[3].id), log.AddTwenty(0, 1, match.rounds[2].id))
    assert (play.match.score, play.match.finished) == ((4, 4), True)


def test_a_result_typed_in_needs_no_board():
    match = replay([log.Setup(RULE_SETS["nca"]), log.Names(("A", "B", "C", "D")), log.TypedResult((3, 5), (4, 6))])
    assert (match.finished, match.winner, match.twenties, match.named) == (True, 1, (4, 6), True)
    assert [side.name for side in match.sides] == ["A & C", "B & D"]


def test_names_placed_in_the_picture_go_to_whoever_sits_there():
    play = Crokinole()
    play.say(log.Names(("Top", "Bottom"), (265, 100)))
    play.miss(BLUE)
    assert [side.name for side in play.match.sides] == ["Bottom", "Top"]
    play.say(log.SwapSides())
    assert [side.name for side in play.match.sides] == ["Top", "Bottom"]


def test_a_change_of_rules_in_mid_match_can_be_undone():
    play = Crokinole()
    play.miss(BLUE)
    assert not play.match.can_undo
    play.say(log.Setup(RULE_SETS["classic"]))
    assert play.match.rules.name == "classic"
    play.say(log.Undo())
    assert play.match.rules.name == "nca"


def test_judging_again_keeps_the_boards_and_the_rounds_and_flags_nobody():
    play = Crokinole()
    play.crowd(14)
    blue, red = list(play.discs)[-2:]
    play.shoot(BLUE, FIVE, hits=[blue, (blue, red)], moves={blue: TEN, red: TEN})
    play.miss(RED, wait_s=35)
    play.clear()
    play.crowd(16, (RED, BLUE))
    played = play.match
    play.say(log.Rejudge(RULE_SETS["strict"]))
    match = play.match
    assert (play.lengths, match.discs_each, play.unsure, match.warnings) == ([16, 16], 8, [], ())
    assert (played.shots[14].valid, match.shots[14].valid) == (True, False)
    assert ([r.totals for r in match.rounds], match.score) == ([r.totals for r in played.rounds], (10, 0))


def test_judging_carrom_again_decides_the_board_by_the_other_laws():
    play = Carrom().reach(white=1)
    play.strike(0, WHITE)
    play.put_back(WHITE)
    play.strike(1)
    play.strike(0, QUEEN, WHITE)
    assert play.match.score == (12, 0)
    play.say(log.Rejudge(RULE_SETS["icf"]))
    assert (play.match.score, play.unsure, len(play.match.rounds)) == ((0, 3), [], 1)


def two_matches():
    play = Crokinole(discs=1, rounds=1)
    play.say(log.Names(("A", "B")))
    play.play_round(each=1, twenties=(1, 0))
    first = play.last.id
    play.play_round((RED, BLUE), each=1, twenties=(0, 1))
    play.log.append(log.AddDisc(BLUE, (0, TEN), len(play.log) - 1))
    play.log += [log.SetValue(1 - len(play.log), 5), log.AddTwenty(1, 2, first)]
    return play


def test_a_log_splits_where_the_next_match_begins_and_corrections_go_with_their_shots():
    play = two_matches()
    first, second = map(replay, split(play.log, play.match.next_match_at))
    assert (first.rounds[0].totals, first.finished, first.next_match_at, first.named) == ((20, 40), True, None, True)
    assert (second.rounds[0].totals, second.sides[0].name, second.rules) == ((20, 5), "Red", play.rules)


def test_joined_matches_go_on_as_one_once_the_rules_allow():
    play = two_matches()
    joined = join(*split(play.log, play.match.next_match_at))
    match = replay([*joined, log.Setup(replace(play.rules, rounds=2), discs=1)])
    assert ([round_.totals for round_ in match.rounds], match.finished) == ([(20, 40), (5, 20)], True)


def test_a_person_can_end_a_match_early():
    play = Crokinole(discs=1)
    play.play_round(each=1, twenties=(1, 0))
    play.say(log.EndMatch())
    following = play.miss(RED)
    assert (play.match.winner, play.match.next_match_at, play.lengths) == (0, following, [2])


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (log.SetVerdict(99, True), "no such shot"),
        (log.SetValue(99, 5), "no such disc"),
        (log.SetValue(100, 7), "is worth"),
        (log.SetColour(100, WHITE), "colour"),
        (log.AddDisc(BLUE, (400, 0)), "off the board"),
        (log.AddDisc(BLUE, (float("nan"), 0)), "off the board"),
        (log.AddTwenty(2), "no such side"),
        (log.AddTwenty(0, -1), "no 20"),
        (log.SetTurn(2), "no such seat"),
        (log.SetPocketed(3, (WHITE,)), "not for crokinole"),
        (log.JoinRounds(3), "later round"),
        (log.TypedRound((5,)), "each side"),
        (log.TypedResult((-1, 2)), "from 0"),
        (log.Setup(players=3), "2 or 4 players"),
        (log.Setup(discs=0), "discs"),
        (log.Rejudge(RULE_SETS["icf"]), "crokinole board"),
        (log.Rejudge(RULE_SETS["three-player"]), "3 players"),
        (log.Names(("A", "a")), "same name"),
        (log.Undo(), "nothing to undo"),
    ],
)
def test_nonsense_is_refused_with_the_reason(entry, says):
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    with pytest.raises(Refusal, match=says):
        check(entry, play.match)
