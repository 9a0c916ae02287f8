import json
from dataclasses import replace
from math import dist
from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration.fit import BoardNotFound
from flickref.photo import draw_reading, photo_json
from referee.model.board import Colour, Game
from tools.render.arms import Arm, random_arm_look
from tools.render.discs import Piece
from tools.training.compare import Wanted, compare
from vision.detection.doubts import hidden_pieces, hidden_twenty
from vision.detection.finder import DiscFinder
from vision.detection.found import Place, Sighting
from vision.detection.photo import read_board, read_photo
from vision.detection.pieces import Piece as Seen
from vision.detection.unseen import unseen_parts

PHOTOS = Path(__file__).parents[4] / "shared" / "photos"


@pytest.fixture
def position(stage_of):
    """One side has a 20, a 15 and a disc on the 10 line; the other a 10, and one in the ditch."""
    stage, fit = stage_of(Game.CROKINOLE, 20)
    one, other, body = stage.scene.looks[Colour.FIRST], stage.scene.looks[Colour.SECOND], stage.scene.body
    pieces = [
        Piece(other, (0, 0), -body.hole_depth_mm),
        Piece(other, (55, 10)),
        Piece(other, (0, fit.board.rings_mm[1] - 10)),
        Piece(one, (-150, 0)),
        Piece(one, (fit.board.edge_mm + 20, 0), -body.ditch_depth_mm),
    ]
    return stage.picture(pieces)


def test_a_photo_is_scored_with_no_help(position):
    result = json.loads(json.dumps(photo_json(read_photo(position))))
    assert result["game"] == "crokinole"
    assert sorted(disc["points"] for disc in result["discs"]) == [5, 10, 15, 20]
    assert sorted(side["points"] for side in result["sides"]) == [10, 40]
    assert len(result["board"]["pegs_px"]) == 8
    assert all("in the hole" in warning for warning in result["warnings"])
    assert not any(disc["close"] for disc in result["discs"])


def test_carrom_pieces_have_kinds_and_a_pocketed_one_is_left_out(stage_of):
    stage, fit = stage_of(Game.CARROM)
    looks = stage.scene.looks
    pieces = [Piece(look, (-150 + 100 * index, 130)) for index, look in enumerate(looks.values())]
    picture = stage.picture([*pieces, Piece(looks[Colour.WHITE], fit.board.pockets_mm[0], -14)])
    discs = sorted(photo_json(read_board(picture, fit))["discs"], key=lambda disc: disc["mm"])
    assert [disc["kind"] for disc in discs] == list(looks)


@pytest.mark.parametrize(("gap_mm", "points", "close"), [(4, {10}, False), (0, {5, 10}, True), (-4, {5}, False)])
def test_only_a_disc_that_grazes_a_line_is_close(stage_of, gap_mm, points, close):
    stage, fit = stage_of(Game.CROKINOLE)
    board, look = fit.board, stage.scene.looks[Colour.SECOND]
    reach_mm = board.rings_mm[1] - board.line_width_mm / 2 - look.radius_mm - gap_mm
    wrong_size = replace(fit, board=replace(board, disc_radius_mm=look.radius_mm + 5))
    (disc,) = read_board(stage.picture([Piece(look, (reach_mm, 0))]), wrong_size).discs
    assert disc.points in points
    assert disc.close == close


def test_an_arm_over_the_board_is_warned_of_with_its_place(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    arm = Arm(random_arm_look(np.random.default_rng(0)), (-80, 0), bearing_deg=180)
    result = photo_json(read_board(stage.picture([], [arm]), fit))
    (place,) = result["warning_places"]
    assert "covers the board at the left" in result["warnings"][place["warning"]]
    assert dist(place["px"], fit.camera.to_px((-200, 0))) < place["radius_px"] < 200


def test_a_low_view_is_advice_and_no_warning(stage_of):
    stage, _ = stage_of(Game.CROKINOLE, 65)
    result = photo_json(read_photo(stage.picture([])))
    assert "Raise the camera" in result["advice"][0]
    assert result["warnings"] == []


def sighting_at(at_mm):
    return Sighting(at_mm, 16, 10, 0.3, 1, Place.SURFACE, (0, 0, 0), (0, 0, 0))


def coins(stage, count):
    """The queen, and then white and black by turns, on a grid in the far half of the board."""
    colours = [Colour.QUEEN, *[Colour.WHITE, Colour.BLACK] * 9][:count]
    return [Piece(stage.scene.looks[each], (at % 5 * 75 - 110, at // 5 * 75 - 190)) for at, each in enumerate(colours)]


def test_what_the_frame_hides_is_warned_of(stage_of):
    stage, fit = stage_of(Game.CARROM, 84)
    seen = [Seen(sighting_at((0, 0)), Colour.WHITE, {Colour.WHITE: 1})] * 15
    finder, picture = DiscFinder(fit), stage.picture([])
    (doubt,) = hidden_pieces(fit, unseen_parts(finder, finder.view(picture), np.zeros((384, 384), bool), seen))
    assert "The frame hides the board at the bottom" in doubt.sentence


@pytest.mark.parametrize(
    ("count", "tip_mm", "warned"), [(15, (-300, 150), False), (15, (40, 90), True), (19, (40, 90), False)]
)
def test_an_arm_is_warned_of_only_if_it_may_well_hide_a_coin(stage_of, count, tip_mm, warned):
    stage, fit = stage_of(Game.CARROM)
    arm = Arm(random_arm_look(np.random.default_rng(0)), tip_mm, bearing_deg=150)
    warnings = read_board(stage.picture(coins(stage, count), [arm]), fit).warnings
    assert any("covers the board" in each for each in warnings) == warned


@pytest.mark.parametrize(("at_mm", "hides"), [((0, 1), True), ((0, -1), False), ((1, 0), False)])
def test_a_disc_in_front_of_the_hole_may_hide_a_twenty(stage_of, at_mm, hides):
    _, fit = stage_of(Game.CROKINOLE, 78)
    disc = sighting_at(tuple(28 * np.array(at_mm)))
    assert any("hides the hole" in doubt.sentence for doubt in hidden_twenty(fit, [disc])) == hides


def test_from_low_down_a_face_over_the_hole_is_a_close_twenty(stage_of, monkeypatch):
    stage, fit = stage_of(Game.CROKINOLE, 79)
    at_mm = tuple(-6 * fit.camera.lean((0, 0)))
    disc = Sighting(at_mm, 16, 10, 0.3, 1, Place.SURFACE, (20, 0, 0), (20, 0, 0))
    monkeypatch.setattr(DiscFinder, "find_closely", lambda *_, **__: ([disc], np.zeros((384, 384), bool)))
    assert [(each.points, each.close) for each in read_board(stage.picture([]), fit).discs] == [(20, True)]


def test_glare_is_warned_of(stage_of):
    stage, fit = stage_of(Game.CROKINOLE)
    picture = cv2.convertScaleAbs(stage.picture([]), alpha=0.8)
    cv2.circle(picture, (640, 210), 70, (255, 255, 255), -1)
    assert any("Glare hides the board at the top" in each for each in read_board(picture, fit).warnings)


def test_a_picture_with_no_board_is_refused():
    with pytest.raises(BoardNotFound):
        read_photo(np.full((480, 640, 3), 90, np.uint8))


def test_the_drawing_marks_each_disc_and_leaves_the_photo_alone(position):
    before, reading = position.copy(), read_photo(position)
    changed = (draw_reading(position, reading) != before).any(axis=-1)
    assert (position == before).all()
    for x, y in np.round([disc.px for disc in reading.discs]).astype(int):
        assert changed[y - 6 : y + 6, x - 6 : x + 6].any()


@pytest.mark.skipif(not PHOTOS.exists(), reason="the real photos are not here")
@pytest.mark.parametrize("name", ["crokinole-blue-8", "crokinole-home-walnut-tilted", "carrom-brown-scatter-1"])
def test_real_photos_are_read_exactly(name):
    labels = json.loads((PHOTOS / f"{name}.json").read_text())
    wanted = [
        Wanted(
            disc["px"],
            Colour(disc["kind"]) if "kind" in disc else (Colour.FIRST, Colour.SECOND)[disc["side"]],
            frozenset(disc.get("points", [0])),
            disc.get("optional", False),
        )
        for disc in labels["discs"]
    ]
    counts = compare(wanted, read_photo(cv2.imread(str(PHOTOS / f"{name}.jpg"))), labels["disc_radius_px"])
    assert counts["right"] == counts["discs"] > 0
