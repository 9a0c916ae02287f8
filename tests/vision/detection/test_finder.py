from math import dist

import numpy as np
import pytest

from referee.model.board import Colour, Game
from tools.render.arms import Arm, random_arm_look
from tools.render.discs import Piece
from vision.detection.colours import gaps, to_lab
from vision.detection.finder import DiscFinder
from vision.detection.found import LIKELY, Candidate, Place
from vision.sources.frames import PictureFrame

PLACES = [(150, 20), (-60, 30), (40, -180), (-230, -110), (10, 260)]


def likely(finder, picture, places=(Place.SURFACE,)):
    return [each for each in finder.find(picture)[0] if each.score > LIKELY and each.place in places]


def scattered(stage):
    looks = list(stage.scene.looks.values())
    return [Piece(looks[index % 2], place) for index, place in enumerate(PLACES)]


@pytest.mark.parametrize("game", Game)
@pytest.mark.parametrize(("tilt_deg", "within_mm"), [(5, 1), (45, 1.5), (68, 3)])
def test_discs_are_found_where_they_stand(stage_of, game, tilt_deg, within_mm):
    stage, fit = stage_of(game, tilt_deg)
    found = likely(DiscFinder(fit), stage.picture(scattered(stage)))
    assert len(found) == len(PLACES)
    for place in PLACES:
        disc = min(found, key=lambda each: dist(each.at_mm, place))
        assert dist(disc.at_mm, place) < min(within_mm, 4 * disc.error_mm)
        assert disc.radius_mm == pytest.approx(fit.board.disc_radius_mm, abs=1)


@pytest.mark.parametrize("game", Game)
@pytest.mark.parametrize("seed", range(3))
def test_an_empty_board_has_no_discs_and_no_cover(stage_of, game, seed):
    stage, fit = stage_of(game, seed=seed)
    found, cover = DiscFinder(fit).find(stage.picture([]))
    assert [each for each in found if each.score > LIKELY and each.place is Place.SURFACE] == []
    assert not cover[80:-80, 80:-80].any()


def test_the_hole_and_the_ditch_are_told_from_the_surface(stage_of):
    stage, fit = stage_of(Game.CROKINOLE, 30)
    look, body = stage.scene.looks[Colour.SECOND], stage.scene.body
    pieces = [Piece(look, (0, 0), -body.hole_depth_mm), Piece(look, (fit.board.edge_mm + 20, 0), -body.ditch_depth_mm)]
    assert {each.place for each in likely(DiscFinder(fit), stage.picture(pieces), Place)} == {Place.HOLE, Place.OUT}


def test_touching_coins_are_told_apart(stage_of):
    stage, fit = stage_of(Game.CARROM)
    ring = 2.02 * fit.board.disc_radius_mm * np.exp(1j * np.pi / 3 * np.arange(6))
    pieces = [Piece(stage.scene.looks[Colour.BLACK], (at.real, at.imag)) for at in (0, *ring)]
    assert len(likely(DiscFinder(fit), stage.picture(pieces))) == 7


def test_an_arm_is_cover_and_the_disc_at_its_fingertip_is_still_found(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    finder, arm = DiscFinder(fit), Arm(random_arm_look(np.random.default_rng(0)), (138, 0), bearing_deg=0, lift_mm=14)
    canvas = stage.canvas([Piece(stage.scene.looks[Colour.SECOND], (130, 0))], [arm])
    _, cover = finder.find(canvas.picture)
    truth = finder.straightener.view(canvas.cover) > 127
    assert (cover & truth).sum() / (cover | truth).sum() > 0.75
    assert [dist(each.at_mm, (130, 0)) < 2 for each in likely(finder, canvas.picture)] == [True]


def test_a_frame_reads_like_a_still(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    picture = stage.picture(scattered(stage))
    assert likely(DiscFinder(fit), PictureFrame(0, picture)) == likely(DiscFinder(fit), picture)


def test_a_rough_guess_is_refined_in_a_part_of_the_picture(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    look = stage.scene.looks[Colour.SECOND]
    picture, guess = (
        stage.picture([Piece(look, (150, 20))]),
        Candidate((152, 18.5), look.radius_mm, 10, 1.5, 1, Place.SURFACE),
    )
    (disc,) = DiscFinder(fit).refine(picture[300:460, 700:860], (700, 300, 860, 460), [guess])
    assert dist(disc.at_mm, (150, 20)) < 0.6
    assert gaps(disc.lab, to_lab(look.bgr)) < 12


def test_uneven_light_is_taken_out_of_the_colour(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    picture = stage.picture([Piece(stage.scene.looks[Colour.FIRST], (x, 0)) for x in (-250, 250)])
    lit = (picture * np.interp(np.arange(1280), (400, 880), (0.5, 1))[:, None]).astype(np.uint8)
    dim, bright = likely(DiscFinder(fit), lit)
    assert gaps(dim.even_lab, bright.even_lab) < 0.6 * gaps(dim.lab, bright.lab)
