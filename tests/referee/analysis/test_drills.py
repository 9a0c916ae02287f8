from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from referee.analysis.advice.outcomes import GOALS, Scorer
from referee.analysis.drills.attempts import situation_of
from referee.analysis.drills.catalogue import DRILLS, drill_from
from referee.analysis.drills.placing import best_placing, placing
from referee.analysis.drills.session import session
from referee.analysis.physics.records import places_of
from referee.analysis.physics.slides import Slides
from referee.analysis.physics.vectors import place, unit
from referee.analysis.practice import practice_score
from referee.analysis.shots.turns import turns
from referee.model.board import CarromBoard, CrokinoleBoard, Disc, Game
from referee.model.log import DeleteShot, Setup, SetVerdict
from referee.model.observed import Calibrated, Settled
from referee.model.settings import DEFAULT_RULES
from referee.replay import replay
from tests.referee.analysis.flicks import SURFACE, flicked
from tests.referee.kit import BLACK, BLUE, FIFTEEN, HOLE, QUEEN, RED, STRIKER, WHITE, Carrom, Crokinole

BOARDS = {Game.CROKINOLE: CrokinoleBoard(), Game.CARROM: CarromBoard()}


def laid(drill, first_id=1):
    return [Disc(number, *piece) for number, piece in enumerate(drill.pieces, first_id)]


def practised(drill, *flicks, set_up=True):
    """Each flick is where it is aimed, and its speed."""
    board = BOARDS[drill.game]
    log = [Setup(DEFAULT_RULES[drill.game], 1, drill=drill), Calibrated(0, board, ())]
    colour = STRIKER if drill.game is Game.CARROM else BLUE
    for number, (at, speed_mm_s) in enumerate(flicks, 1):
        discs = laid(drill, 10 * number) if set_up else []
        shot = flicked(board, discs, colour, complex(*drill.start_mm), at, speed_mm_s, 10 * number, 10 * number + 9)
        log += [Settled(shot.t - 2, tuple(discs)), shot]
    return log


def test_there_are_five_drills_for_each_game():
    assert Counter(drill.game for drill in DRILLS.values()) == {Game.CROKINOLE: 5, Game.CARROM: 5}


@pytest.mark.parametrize("name", DRILLS)
def test_a_good_player_can_make_each_drill_from_its_suggested_start(name):
    drill = DRILLS[name]
    situation = situation_of(drill, BOARDS[drill.game], placing(drill, laid(drill), 1j))
    start = complex(*drill.start_mm)
    toward = (place(situation.discs[0]) if drill.pieces else 0) - start
    turns_rad, speeds = np.radians(np.arange(-12, 12, 0.2)), np.geomspace(500, 3000, 24)
    velocities = (unit(toward) * np.outer(speeds, np.exp(1j * turns_rad))).ravel()
    starts = np.full(len(velocities), start)
    slides = Slides(situation.board, places_of(starts, [situation.discs]), velocities, SURFACE).to_rest()
    works = Scorer(situation, 1j).outcomes(slides, starts).met[:, GOALS.index(drill.goal)].reshape(len(speeds), -1)
    assert sliding_window_view(works, (3, 3)).all(axis=(2, 3)).any()  # with 0.4° and 17 % of speed to spare


def test_each_miss_is_put_in_words_and_the_practice_has_its_bias():
    drill = DRILLS["open-20"]
    played = session(replay(practised(drill, (-12, 620), (-12, 900), (0, 450), (-4, 600), (-14, 600), (-10, 600))))
    assert [attempt.made for attempt in played.tries] == [False, False, False, True, False, False]
    assert [miss.words for miss in played.misses.values()][:3] == ["12 mm left", "12 mm left, too hard", "too soft"]
    assert played.bias.startswith("You lean 9 mm left, give or take 5.")


def test_a_carrom_try_is_made_when_the_coin_drops():
    drill = DRILLS["cut"]
    played = session(replay(practised(drill, (224.5 - 224.5j, 1100), (234.5 - 222j, 1100))))
    assert [attempt.made for attempt in played.tries] == [True, False]
    assert played.misses[played.tries[1].shot.id].right_mm == pytest.approx(11, abs=2)


def test_ten_tries_count_and_only_from_the_position():
    drill = DRILLS["through-the-pegs"]
    log = practised(drill, *[(-155j, 1200)] * 11)
    played = session(replay(log))
    assert (played.made, len(played.attempts), played.is_over) == (10, 10, True)
    first, second = (attempt.shot.id for attempt in played.tries[:2])
    corrected = session(replay([*log, DeleteShot(first), SetVerdict(second, False)]))
    assert (corrected.made, len(corrected.tries)) == (9, 10)
    assert practice_score(replay([*log, SetVerdict(second, False)])) == "90%"
    assert [each.counts for each in session(replay(practised(drill, (0, 600), set_up=False))).attempts] == [False]


def test_the_position_is_confirmed_from_any_seat_and_carrom_needs_its_colours():
    drill = DRILLS["cut"]
    turned = Disc(1, WHITE, (253, 246))
    assert (best_placing(drill, [turned], 1j).seat, best_placing(drill, [turned], 1j).is_ready) == (-1, True)
    wrong = best_placing(drill, [replace(turned, colour=BLACK)], 1j)
    assert (len(wrong.missing), len(wrong.extra)) == (1, 1)


def test_any_shots_position_is_a_drill_as_its_shooter_saw_it():
    play = Crokinole()
    play.shoot(BLUE, FIFTEEN)
    play.miss(RED)
    drill = drill_from(turns(play.match)[1], "")
    assert (drill.goal, drill.own, drill.pieces) == ("takeout", RED, ((BLUE, (-FIFTEEN, 0)),))


def test_the_position_of_a_20_or_of_the_queen_has_that_for_its_goal():
    crokinole, carrom = Crokinole(), Carrom()
    crokinole.shoot(BLUE, FIFTEEN)
    crokinole.shoot(RED, HOLE, hits=[crokinole.shot_disc])
    carrom.strike(0, WHITE)
    carrom.strike(0, QUEEN)
    assert [drill_from(turns(play.match)[1], "").goal for play in (crokinole, carrom)] == ["20", "queen"]
