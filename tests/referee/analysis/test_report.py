from dataclasses import replace

import pytest

from referee.analysis.report.swings import Cause, Loss, report, swings
from referee.model.log import AddTwenty, DeleteShot, SetVerdict, TypedRound
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.kit import BLACK, BLUE, DITCH, FIFTEEN, HOLE, QUEEN, RED, STRIKER, TEN, WHITE, Carrom, Crokinole
from tools.analysis.matches import play_matches


def with_a_dear_miss(**more):
    """Blue has a 15 and red a 10, when blue hits only its own disc."""
    play = Crokinole(discs=2)
    play.shoot(BLUE, FIFTEEN)
    own = play.shot_disc
    play.shoot(RED, TEN, hits=[own], moves={own: FIFTEEN})
    opposing = play.shot_disc
    miss = play.shoot(BLUE, TEN, hits=[own], moves={own: TEN}, **more)
    play.take_off(own, play.shot_disc)
    play.miss(RED)
    assert opposing in play.discs
    return play, miss


def test_the_shot_that_lost_the_round_is_the_costliest():
    play, miss = with_a_dear_miss()
    blue = report(play.match).players[0]
    assert (blue.costliest[0].shot.id, blue.costliest[0].points) == (miss, -15)
    assert blue.costliest[0].chance < -0.3
    assert blue.losses == (Loss(Cause.MISSED_HIT, 1, 15),)


def test_an_unsure_shot_is_no_mistake_until_someone_agrees_with_its_call():
    play, miss = with_a_dear_miss(doubts=("A hand hid it.",))
    blue = report(play.match).players[0]
    assert miss not in [swing.shot.id for swing in blue.costliest]
    assert not blue.losses
    play.say(SetVerdict(miss, False))
    assert report(play.match).players[0].costliest[0].shot.id == miss


@pytest.mark.parametrize("rules", ["nca", "classic", "three-player", "traditional", "points"])
def test_the_swings_of_a_round_add_up_to_its_result(rules):
    match = replay(play_matches(RULE_SETS[rules], 1, 1, seed=5)[0].log)
    every, totals = swings(match), match.rounds[0].totals
    assert all(sum(swing.before) == pytest.approx(1) for swing in every)
    assert [share > 0 for share in every[-1].after] == [total == max(totals) for total in totals]
    assert [swing.after for swing in every[:-1]] == [swing.before for swing in every[1:]]
    if rules in ("nca", "classic", "points"):
        assert sum(swing.points * (-1) ** swing.shot.side for swing in every) == totals[0] - totals[1]


def test_a_20_given_away_is_a_loss_but_one_added_later_is_not():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    play.shoot(RED, DITCH, hits=[play.shot_disc], moves={play.shot_disc: HOLE})
    assert report(play.match).players[1].losses == (Loss(Cause.TWENTY_GIVEN, 1, 5),)
    play.shoot(BLUE, FIFTEEN)
    play.say(AddTwenty(1))
    assert not report(play.match).players[0].losses


def test_carroms_losses_are_dues_queens_and_opposing_coins():
    play = Carrom()
    play.strike(0, WHITE)
    play.strike(0, QUEEN)
    play.strike(0)
    play.put_back(QUEEN)
    play.strike(1, WHITE)
    play.strike(0, STRIKER)
    play.put_back(WHITE)
    play.strike(1, BLACK)
    white, black = report(play.match).players
    assert white.losses == (Loss(Cause.UNCOVERED_QUEEN, 1, 3), Loss(Cause.DUE, 1, 1))
    assert black.losses == (Loss(Cause.OPPOSING_COIN, 1, 1),)
    assert [swing.points for swing in swings(play.match)] == [1, 0, 0, -1, -1, 1]


def test_a_round_whose_typed_totals_contradict_its_shots_has_no_chances():
    play, miss = with_a_dear_miss()
    play.say(TypedRound((40, 10), shot=miss))
    assert {swing.chance for swing in swings(play.match)} == {None}


def test_a_deleted_shot_has_no_swing_and_a_practice_no_chances():
    play, miss = with_a_dear_miss()
    assert {swing.chance for swing in swings(replace(play.match, practice=True))} == {None}
    play.say(DeleteShot(miss))
    assert miss not in [swing.shot.id for swing in swings(play.match)]


def test_a_valid_shot_that_cost_chance_is_listed_by_its_fault():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    own = play.shot_disc
    play.shoot(RED, DITCH, hits=[own], moves={own: TEN})
    play.miss(BLUE)
    play.shoot(RED, TEN, hits=[own], moves={own: HOLE})
    faults = [swing.fault for swing in swings(play.match)]
    assert faults == ["Missed the 20", "Hit, but didn't stay", "Short of the 15", "Gave a 20 away"]
    assert report(play.match).players[1].losses == (Loss(Cause.TWENTY_GIVEN, 1, 10),)
