from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest

from referee.analysis.advice.adviser import Adviser, NoAdvice
from referee.analysis.advice.outcomes import GOALS, Scorer
from referee.analysis.advice.replays import Table, replayed_velocity
from referee.analysis.advice.search import Search
from referee.analysis.physics.records import places_of
from referee.analysis.physics.slides import Slides
from referee.analysis.physics.vectors import place, point
from referee.analysis.shots.scatter import Scatter
from referee.analysis.shots.situations import CrokinoleSituation
from referee.model.board import CarromBoard, CrokinoleBoard, Disc
from referee.model.drill import Goal
from referee.model.observed import Shot
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.analysis.flicks import SURFACE, flicked
from tests.referee.kit import BLACK, BLUE, RED, STRIKER, WHITE
from tools.analysis.check import truly
from tools.analysis.matches import play_matches

TABLE = Table(SURFACE, (0, 0, 0, 0, 0), 20, 20)


@cache
def advised(rules):
    played = play_matches(RULE_SETS[rules], 1, 2, seed=1, with_paths=True)[0]
    return played, Adviser(replay(played.log))


def position(*discs, left=(4, 4), twenties=(0, 0)):
    discs = tuple(Disc(number, colour, point(at)) for number, (colour, at) in enumerate(discs))
    empty = CrokinoleSituation(RULE_SETS["nca"], CrokinoleBoard(), (), 0, (BLUE, RED), (), twenties, left)
    return empty.with_discs(discs)


@pytest.mark.parametrize("rules", ["nca", "icf"])
def test_the_board_is_measured_and_the_advice_beats_the_costliest_shots_on_the_true_one(rules):
    played, adviser = advised(rules)
    assert adviser.table.surface.disc_bounce == pytest.approx(played.surface.disc_bounce, abs=0.05)
    turns = [turn for turn in adviser.turns.values() if rules == "nca" or not turn.before.ledger.break_try]
    turns = (
        turn for turn in sorted(turns, key=lambda turn: turn.points) if replayed_velocity(turn, adviser.table.surface)
    )
    rng, checked = np.random.default_rng(0), 0
    for turn in islice(turns, 3):
        for option in adviser.advise(turn.shot.id).options[:1]:
            outcome = truly(played, turn, option.start, option.velocity, rng)
            own = truly(played, turn, place(turn.seen.disc), played.velocities[turn.shot.id], rng)
            assert outcome.points > own.points
            assert outcome.met[GOALS.index(option.goal)] == pytest.approx(option.odds, abs=0.25)
            checked += 1
    assert checked > 1


def test_there_is_no_advice_on_a_board_whose_shots_the_physics_does_not_reproduce():
    def swerved(shot):
        moved = {path.disc for path in shot.paths}
        after = (replace(d, at_mm=point(place(d) * np.exp(0.7j))) if d.id in moved else d for d in shot.after)
        return replace(shot, after=tuple(after))

    match = advised("nca")[1].match
    rounds = (
        replace(each, shots=tuple(replace(shot, observed=swerved(shot.observed)) for shot in each.shots))
        for each in match.rounds
    )
    with pytest.raises(NoAdvice, match="reproduces only"):
        Adviser(replace(match, rounds=tuple(rounds))).advise(match.shots[3].id)


@pytest.mark.parametrize(("misplaced", "reproduced"), [(2, True), (1, False)])
def test_a_stroke_is_reproduced_if_all_before_its_second_collision_is(misplaced, reproduced):
    """One coin is driven into another. In the log, one of them lay 20 mm from where it really did."""
    board, coins = CarromBoard(), [Disc(1, WHITE, (0, 100)), Disc(2, WHITE, (10, -100)), Disc(3, BLACK, (-300, 0))]
    shot = flicked(board, coins, STRIKER, 250j, 100j, 800)
    logged = tuple(replace(coin, at_mm=point(place(coin) - 20)) if coin.id == misplaced else coin for coin in coins)
    turn = list(advised("icf")[1].turns.values())[3]
    turn = replace(turn, seen=replace(shot, before=logged), shot=replace(turn.shot, doubts=()))
    assert (replayed_velocity(turn, SURFACE) is not None) == reproduced


def test_there_is_none_on_a_break_or_from_too_few_shots():
    played, adviser = advised("icf")
    with pytest.raises(NoAdvice, match="break"):
        adviser.advise(adviser.match.shots[0].id)
    second = [number for number, entry in enumerate(played.log) if isinstance(entry, Shot)][1]
    with pytest.raises(NoAdvice, match="Too few"):
        Adviser(replay(played.log[: second + 1])).advise(second)


def test_the_odds_are_the_players_own():
    odds = [
        Search(position(), 1j, TABLE, scatter).better_than(304.8j, 100 - 500j).options[0].odds
        for scatter in (Scatter(0.008, 0.04), Scatter(0.025, 0.1))
    ]
    assert odds[0] > 0.9 > 0.7 > odds[1]


def test_a_takeout_is_advised_from_the_side_that_no_peg_blocks_and_a_good_shot_gets_no_advice():
    search = Search(position((RED, 250 + 30j)), 1j, TABLE, Scatter(0.03, 0.1))
    best = search.better_than(304.8j, -600j).options[0]
    assert (best.title, best.played_odds) == ("Takeout and stay from the right", 0)
    assert [exit_.disc for exit_ in best.example.exits] == [0]
    assert search.better_than(best.start, best.velocity).options == ()


def test_the_last_shot_goes_for_the_20_that_it_needs():
    situation = position((RED, 40 + 20j), left=(1, 0), twenties=(0, 1))
    best = Search(situation, 1j, TABLE, Scatter(0.01, 0.05)).better_than(304.8j, 500 - 600j).options[0]
    assert best.goal in (Goal.TAKEOUT_AND_TWENTY, Goal.TWENTY)


@pytest.mark.parametrize("rules", ["nca", "icf"])
def test_asking_the_rules_once_for_each_kind_of_result_gives_what_asking_each_time_does(rules):
    played, adviser = advised(rules)
    turn = max(list(adviser.turns.values())[3:], key=lambda turn: len(turn.before.discs))
    errors = np.exp(np.random.default_rng(0).normal(0, (0.4, 0.15), (150, 2)) @ (1, 1j))
    starts, velocities = np.full(150, place(turn.seen.disc)), played.velocities[turn.shot.id] * errors

    def points(flicks):
        places = places_of(starts[flicks], [turn.before.discs])
        slides = Slides(turn.before.board, places, velocities[flicks], played.surface).to_rest()
        return Scorer(turn.before, turn.seat).outcomes(slides, starts[flicks]).points.tolist()

    assert points(slice(None)) == [points([flick])[0] for flick in range(150)]
