from itertools import combinations

import pytest

from referee.analysis.physics.surface import Surface
from referee.analysis.physics.vectors import place, radius_mm
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc, Game
from referee.model.observed import Shot, Way
from tools.simulator.physics import SLOWING_MM_S2, Flick, slide
from tools.simulator.play import exact_log, play
from tools.simulator.players import Script, Unplayable

SLOWING = SLOWING_MM_S2[Game.CROKINOLE]
RED = Disc(1, Colour.FIRST, (300, 0))


def test_a_disc_slides_as_far_as_friction_allows():
    outcome = slide(CrokinoleBoard(), [], Flick(RED, -600))
    assert 300 - place(outcome.after[1]).real == pytest.approx(600**2 / 2 / SLOWING, rel=0.04)


@pytest.mark.parametrize(("speed", "way"), [(870, Way.HOLE), (2000, Way.DITCH)])
def test_only_a_slow_disc_drops_into_the_hole(speed, way):
    outcome = slide(CrokinoleBoard(), [], Flick(RED, -speed))
    assert [exit_.way for exit_ in outcome.exits] == [way]
    assert not outcome.after


def test_a_square_hit_hands_the_speed_on():
    outcome = slide(CrokinoleBoard(), [Disc(2, Colour.SECOND, (267.9, 0))], Flick(RED, -600))
    assert [(contact.by, contact.on) for contact in outcome.contacts] == [(1, 2)]
    handed_on = 600 * (1 + Surface.disc_bounce) / 2
    assert 267.9 - place(outcome.after[2]).real == pytest.approx(handed_on**2 / 2 / SLOWING, rel=0.05)


def test_a_lively_disc_comes_back_from_the_ditch():
    outcome = slide(CrokinoleBoard(), [], Flick(RED, -2000, lively=True))
    assert outcome.gone(Way.DITCH) == list(outcome.after) == [1]


def test_carrom_pieces_stay_apart_and_inside_the_frame():
    board = CarromBoard()
    for shot in (entry for entry in exact_log(play(Script("traditional", rounds=1))) if isinstance(entry, Shot)):
        assert len(shot.after) + len(shot.exits) == len(shot.before) + 1
        assert all(max(map(abs, d.at_mm)) + radius_mm(board, d.colour) < board.edge_mm + 0.1 for d in shot.after)
        for a, b in combinations(shot.after, 2):
            assert abs(place(a) - place(b)) > radius_mm(board, a.colour) + radius_mm(board, b.colour) - 0.1


def test_a_seed_always_plays_the_same():
    first, again, other = (exact_log(play(Script(seed=seed, rounds=1, untidy=0.5))) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (Script(steps="own_only"), 'No flick was found for the step "own_only"'),
        (Script(steps="break"), 'no step "break"'),
        (Script(steps="wax"), "no shot"),
        (Script("three-player", rounds=1), "not played by 2"),
        (Script("chess", rounds=1), 'not "chess"'),
    ],
)
def test_a_script_that_cannot_be_played_says_why(script, message):
    with pytest.raises((Unplayable, ValueError), match=message):
        play(script)
