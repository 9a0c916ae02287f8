from dataclasses import replace
from math import dist

import cv2
import numpy as np
import pytest

from referee.model.board import Colour, Game
from tools.render.discs import Piece
from vision.detection.checker import checked
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Candidate, Place

AT_MM = (150.0, 20.0)


def opinion(fit, picture, proposed):
    finder, box = DiscFinder(fit), (0, 0, *fit.camera.size_px)
    guess = Candidate(AT_MM, fit.board.disc_radius_mm, fit.board.disc_height_mm, 1.0, proposed, Place.SURFACE)
    return checked(finder.sampler(picture, box), fit, finder.refine(picture, box, [guess]))[0].score


def with_a_leaf(stage, fit, at_mm=AT_MM):
    angles = np.arange(14) * 2 * np.pi / 14
    points_mm = at_mm + np.tile((19, 12), 7)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.rint(fit.camera.to_px(points_mm)).astype(np.int32)
    return cv2.fillPoly(stage.picture([]), [outline], (40, 40, 40), cv2.LINE_AA)


@pytest.mark.parametrize("game", Game)
def test_a_printed_leaf_is_turned_down_from_above(stage_of, game):
    stage, fit = stage_of(game)
    assert opinion(fit, with_a_leaf(stage, fit), proposed=0.8) < LIKELY


@pytest.mark.parametrize("game", Game)
@pytest.mark.parametrize("tilt_deg", [5, 45])
def test_no_leaf_that_the_proposer_offers_is_found_as_a_disc(stage_of, game, tilt_deg):
    stage, fit = stage_of(game, tilt_deg)
    scores = []
    for at_mm in (AT_MM, (-140, 60), (30, -160), (60, 245), (-170, -180)):
        found, _ = DiscFinder(fit).find(with_a_leaf(stage, fit, at_mm))
        scores += [each.score for each in found if dist(each.at_mm, at_mm) < 30]
    assert scores and max(scores) < 0.3


@pytest.mark.parametrize("game", Game)
@pytest.mark.parametrize("tilt_deg", [5, 45])
def test_a_disc_is_borne_out(stage_of, game, tilt_deg):
    stage, fit = stage_of(game, tilt_deg)
    look = stage.scene.looks[Colour.SECOND if game is Game.CROKINOLE else Colour.BLACK]
    assert opinion(fit, stage.picture([Piece(look, AT_MM)]), proposed=0.4) > LIKELY


def test_what_the_proposer_is_sure_of_is_only_put_in_doubt(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    assert LIKELY < opinion(fit, with_a_leaf(stage, fit), proposed=0.995) < 0.9


def test_a_disc_in_the_hole_keeps_its_score(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    finder, picture, box = DiscFinder(fit), stage.picture([]), (0, 0, *fit.camera.size_px)
    [found] = finder.refine(picture, box, [Candidate((0.0, 0.0), 16, 4, 1.0, 0.6, Place.HOLE)])
    standing = replace(found, place=Place.SURFACE)
    scores = [each.score for each in checked(finder.sampler(picture, box), fit, [found, standing])]
    assert scores[1] < scores[0] == 0.6
