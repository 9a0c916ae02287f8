from dataclasses import replace

import pytest

from referee.model.board import Colour, Game
from tools.render.discs import Piece
from vision.detection.evidence import weighed
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Candidate, Place

SPOTS = [(150, 20), (-60, 130), (40, -180), (-130, -110)]


def score_of(fit, picture, at_mm, place, height_mm, score):
    """What becomes of a score that the net might give to a spot, beside the discs that it is sure of."""
    finder = DiscFinder(fit)
    sure = [each for each in finder.find(picture)[0] if each.place is Place.SURFACE and each.score > 0.9]
    guess = Candidate(at_mm, fit.board.disc_radius_mm, height_mm, 0.5, score, place)
    doubtful = finder.refine(picture, (0, 0, *fit.camera.size_px), [guess])
    return weighed(finder, finder.view(picture), [*sure, *doubtful])[-1].score


def in_play(stage, *colours):
    return [Piece(stage.scene.looks[colours[index % len(colours)]], spot) for index, spot in enumerate(SPOTS)]


@pytest.mark.parametrize(("colour", "is_disc"), [(Colour.SECOND, True), (Colour.THIRD, False)])
def test_what_is_in_the_hole_must_have_a_sets_colour(stage_of, colour, is_disc):
    stage, fit = stage_of(Game.CROKINOLE)
    sunk = Piece(stage.scene.looks[colour], (0, 0), -stage.scene.body.hole_depth_mm)
    picture = stage.picture([*in_play(stage, Colour.FIRST, Colour.SECOND), sunk])
    assert (score_of(fit, picture, (0, 0), Place.HOLE, sunk.top_mm, 0.8) > LIKELY) == is_disc


def test_a_floor_of_a_sets_colour_is_too_wide_for_a_disc(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    look = stage.scene.looks[Colour.SECOND]
    floor = Piece(replace(look, radius_mm=look.radius_mm * 1.12, height_mm=1, rounding_mm=0.1), (0, 0))
    picture = stage.picture([*in_play(stage, Colour.FIRST, Colour.SECOND), floor])
    assert score_of(fit, picture, (0, 0), Place.HOLE, 4, 0.7) < LIKELY


def test_a_base_circle_is_known_by_its_twins_at_the_other_seats(stage_of):
    stage, fit = stage_of(Game.CARROM)
    inner, outer = fit.board.base_lines_mm
    circle = ((inner + outer) / 2, fit.board.base_half_length_mm - (outer - inner) / 2)
    picture = stage.picture(in_play(stage, Colour.WHITE, Colour.BLACK))
    assert score_of(fit, picture, circle, Place.SURFACE, 1, 0.7) < LIKELY


def test_the_centre_spot_is_no_queen_while_she_is_elsewhere(stage_of):
    stage, fit = stage_of(Game.CARROM)
    picture = stage.picture(in_play(stage, Colour.WHITE, Colour.BLACK, Colour.WHITE, Colour.QUEEN))
    assert score_of(fit, picture, (0, 0), Place.SURFACE, 8, 0.85) < LIKELY
