"""Which set each shot's disc belongs to."""

import numpy as np

from referee.model.board import Colour, CrokinoleBoard
from vision.state.colours import colours_for

RED, BLACK, BLUE = np.array([42.0, 55, 35]), np.array([12.0, 1, 0]), np.array([40.0, 10, -50])


def test_colours_are_numbered_as_they_are_shot():
    colours = colours_for(CrokinoleBoard())
    shots = [(RED, 90), (BLACK, 210), (BLUE, 330), (RED * 0.8, 95)]
    assert [colours.of_shot(lab, True, bearing)[0] for lab, bearing in shots] == ["first", "second", "third", "first"]


def test_partners_share_a_colour():
    colours = colours_for(CrokinoleBoard())
    shots = [(RED, 0), (BLACK, 90), (RED + 4, 180), (BLACK + 4, 270)]
    assert [colours.of_shot(lab, True, bearing)[0] for lab, bearing in shots] == ["first", "second"] * 2


def test_a_blur_takes_its_seats_colour():
    colours = colours_for(CrokinoleBoard())
    colours.of_shot(RED, True, 90)
    colours.of_shot(BLACK, True, 270)
    assert colours.of_shot(0.55 * RED + 0.45 * BLACK, False, 265) == (Colour.SECOND, True)


def test_a_disc_that_stops_in_glare_goes_by_how_it_looked_at_the_aim_too():
    colours = colours_for(CrokinoleBoard(), [(Colour.FIRST, "#b02a2a"), (Colour.SECOND, "#202020")])
    torn = 0.45 * RED + 0.55 * BLACK
    assert colours.of_shot(torn, True, 90, aim_lab=RED)[0] is Colour.FIRST


def test_a_partners_disc_that_glare_has_washed_out_is_no_third_colour():
    colours = colours_for(CrokinoleBoard())
    shots = [(RED, 0), (BLACK, 90), (0.5 * RED + 0.5 * np.array([100, 0, 0]), 180)]
    assert [colours.of_shot(lab, True, bearing)[0] for lab, bearing in shots] == ["first", "second", "first"]


def test_alike_sets_are_told_apart_by_their_seats_although_the_first_disc_was_a_blur():
    plum, blurred_plum, colours = np.array([36.0, 9, -4]), np.array([24.0, 6, -3]), colours_for(CrokinoleBoard())
    shots = [(blurred_plum, False, 100), (BLACK, True, 260), (plum, True, 90), (BLACK, True, 280)]
    assert [colours.of_shot(*shot)[0] for shot in shots] == ["first", "second"] * 2


def test_a_second_set_that_passed_for_the_first_once_gets_another_chance():
    plum, colours = np.array([36.0, 9, -4]), colours_for(CrokinoleBoard())
    shots = [(plum, 100), (plum - 5, 260), (plum, 90), (BLACK, 280)]
    assert [colours.of_shot(lab, True, bearing)[0] for lab, bearing in shots] == ["first"] * 3 + ["second"]
