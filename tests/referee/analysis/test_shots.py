"""What is measured of a shot, and what kind it is."""

from dataclasses import replace
from functools import cache
from math import degrees
from statistics import median

import pytest

from referee.analysis.physics.vectors import turn_rad
from referee.analysis.shots import kinds
from referee.analysis.shots.kinds import Kind
from referee.analysis.shots.motion import launch, measured_slowing_mm_s2
from referee.analysis.shots.rates import Rate, Trend, trend
from referee.analysis.shots.scatter import scatter_of
from referee.analysis.shots.turns import turns
from referee.analysis.statistics import shot_map
from referee.model.board import CarromBoard, CrokinoleBoard, Disc, Game
from referee.model.log import RemoveDisc, SetPocketed, Setup
from referee.model.observed import Calibrated, Path, Settled
from referee.model.settings import RULE_SETS
from referee.replay import replay
from tests.referee.analysis.flicks import flicked
from tests.referee.kit import BLACK, BLUE, FIFTEEN, QUEEN, RED, STRIKER, TEN, WHITE, Carrom, Crokinole
from tools.analysis.matches import play_matches


@cache
def filmed():
    """With sparse and noisy paths."""
    return [(each, turns(replay(each.log))) for each in play_matches(RULE_SETS["nca"], 4, 4, 1, with_paths=True)]


def test_flicks_and_slowing_are_measured_from_noisy_paths():
    played, every = filmed()[0]
    slowing = measured_slowing_mm_s2(turn.seen for turn in every)
    assert slowing == pytest.approx(played.surface.slowing_mm_s2, rel=0.15)
    true = [(played.velocities[turn.shot.id], turn.launch) for turn in every]
    assert median(abs(degrees(turn_rad(velocity, each.heading))) for velocity, each in true) < 0.5
    assert median(abs(each.speed_mm_s(slowing) / abs(velocity) - 1) for velocity, each in true) < 0.04


def test_a_players_scatter_is_told_from_their_shots():
    for played, every in filmed():
        own = [turn for turn in every if turn.shot.seat == 0]
        found = scatter_of(own, Game.CROKINOLE, played.surface.slowing_mm_s2, 0.75)
        assert found.aim_rad == pytest.approx(played.scatters[0].aim_rad, rel=0.35)


@pytest.mark.parametrize("points", [(), ((0, 0, 305),), ((0, 0, 305), (0, 0, 200)), ((0, 0, 305), (1, 0, 305))])
def test_a_path_that_shows_no_speed_gives_none(points):
    shot = flicked(CrokinoleBoard(), [], BLUE, 305j, 0, 400)
    measured = launch(replace(shot, paths=(Path(shot.disc.id, points),)))
    assert measured is None or measured.speed_mm_s(500) is None


@pytest.mark.parametrize("sightings", [1, 2])
def test_a_hard_flick_is_not_slowed_by_a_start_that_fingers_hid(sightings):
    shot = flicked(CrokinoleBoard(), [Disc(1, RED, (0, -40))], BLUE, 305j, 0, 4000)
    on_its_way = [(t, 0, 305 - 4000 * t) for t in (0.033, 0.067)[:sightings]]
    own = Path(shot.disc.id, ((-0.2, 0, 305), *on_its_way))
    shot = replace(shot, t=-0.2, paths=(own, *(path for path in shot.paths if path.disc == 1)))
    assert launch(shot).speed_mm_s(500) == pytest.approx(4000, rel=0.15)


def only_try(rules, board, shot):
    log = [Setup(RULE_SETS[rules], 2, relaxed=True), Calibrated(0, board, ()), Settled(1, shot.before), shot]
    match = replay(log)
    match = replace(match, rounds=(replace(match.rounds[0], shots=(replace(match.shots[0], doubts=()),)),))
    return match, kinds.tries(match)[0]


@pytest.mark.parametrize(
    ("opposing", "at", "speed_mm_s", "made"),
    [
        (None, 0, 580, {Kind.OPEN_TWENTY: True}),
        (None, 20, 580, {Kind.OPEN_TWENTY: False}),
        (150 + 80j, 150 + 80j, 1000, {Kind.TAKEOUT_10_NEAR: True, Kind.HIT_AND_STAY: True}),
        (-250j, -250j, 733, {Kind.TAKEOUT_5_FAR: False, Kind.THROUGH_PEGS: True, Kind.HIT_AND_STAY: True}),
        (-150j, 60 - 150j, 900, {Kind.TAKEOUT_10_FAR: False, Kind.THROUGH_PEGS: False, Kind.HIT_AND_STAY: False}),
    ],
)
def test_each_kind_of_crokinole_shot(opposing, at, speed_mm_s, made):
    discs = [] if opposing is None else [Disc(1, RED, (opposing.real, opposing.imag))]
    shot = flicked(CrokinoleBoard(), discs, BLUE, 304.8j, at, speed_mm_s, t=5)
    assert only_try("nca", CrokinoleBoard(), shot)[1].made == made


@pytest.mark.parametrize(
    ("coin", "start", "at", "made"),
    [
        (-272 - 152j, -115 + 253j, -272 - 152j, {Kind.STRAIGHT_SHORT: True}),
        (250 - 250j, 150 + 253j, 224.5 - 224.5j, {Kind.CUT_SHORT: True}),
        (250 - 250j, 150 + 253j, 235 - 224.5j, {Kind.CUT_SHORT: False}),
        (70 - 150j, 253j, 67 - 114j, {Kind.REBOUND_LONG: None}),
    ],
)
def test_each_kind_of_carrom_stroke_and_its_coin_on_the_map(coin, start, at, made):
    discs = [Disc(1, WHITE, (coin.real, coin.imag)), Disc(2, WHITE, (-300, 100)), Disc(3, BLACK, (-300, 200))]
    shot = flicked(CarromBoard(), [*discs, Disc(4, QUEEN, (-200, 150))], STRIKER, start, at, 1000, t=5)
    match, tried = only_try("points", CarromBoard(), shot)
    assert list(tried.made) == list(made)
    assert None in made.values() or tried.made == made
    (trace,) = shot_map(match, 0)
    assert (trace.coin_mm, trace.stop_mm) == (pytest.approx((coin.real, coin.imag)), None)


def test_a_shots_record_follows_the_corrections():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    blue, false = play.shot_disc, play.lay(RED, TEN)
    play.settle()
    play.say(RemoveDisc(false))
    play.shoot(RED, TEN, hits=[blue], moves={blue: TEN})
    assert [disc.id for disc in turns(play.match)[1].seen.before] == [blue]

    carrom = Carrom()
    carrom.say(SetPocketed(carrom.strike(0, WHITE, BLACK), (WHITE,)))
    assert len(turns(carrom.match)[0].seen.exits) == 1


def test_rates_and_trends_say_no_more_than_the_tries_allow():
    assert (Rate(1, 1).percent, Rate(3, 5).percent) == (None, 60)
    assert Rate(10, 20).interval == pytest.approx((0.299, 0.701), abs=0.001)
    assert trend([]) is trend([(100, 200)]) is trend([(5, 19), (90, 100)]) is None
    assert trend([(10, 20), (12, 20)]) == Trend(10, 28)
    assert not Trend(10, 28).is_clear
    assert trend([(10, 50), (10, 50), (70, 100)]).is_clear
