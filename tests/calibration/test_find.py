from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration import marks
from calibration.find import find_board
from calibration.fit import BoardNotFound
from calibration.plane import apart_mm, px_per_mm
from referee.model.board import CrokinoleBoard, Game
from tools.render.stage import Stage
from tools.render.stills import random_still


def furthest(found, true):
    return np.linalg.norm(np.array(true)[:, None] - found, axis=-1).min(axis=1).max()


@pytest.mark.parametrize(("seed", "tilt_deg"), [(1, 0), (2, 25), (3, 50), (4, 70)])
def test_a_crokinole_board_in_play_is_measured(seed, tilt_deg, off_mm):
    still = random_still(seed, Game.CROKINOLE, tilt_deg, plain=True)
    fit, true = find_board(still.picture), still.fit
    assert off_mm(fit.camera, true.camera) < 1.3
    assert fit.board.rings_mm == pytest.approx(true.board.rings_mm, abs=1)
    assert fit.board.edge_mm == pytest.approx(true.board.edge_mm, abs=2)
    assert fit.board.line_width_mm == pytest.approx(true.board.line_width_mm, abs=1.2)
    assert furthest(marks.pegs_px(fit), marks.pegs_px(true)) < 2
    assert fit.camera.tilt_deg == pytest.approx(true.camera.tilt_deg, abs=2)
    assert any("Raise the camera" in each for each in fit.advice) == (tilt_deg > 55)
    assert not fit.doubt


@pytest.mark.parametrize(("seed", "tilt_deg"), [(1, 0), (2, 30), (3, 55)])
def test_a_carrom_board_in_play_is_measured(seed, tilt_deg, off_mm):
    still = random_still(seed, Game.CARROM, tilt_deg, plain=True)
    fit, true = find_board(still.picture), still.fit
    assert off_mm(fit.camera, true.camera) < 1.5
    assert fit.board.base_lines_mm == pytest.approx(true.board.base_lines_mm, abs=1.5)
    assert furthest(fit.board.pockets_mm, true.board.pockets_mm) < 6


@pytest.mark.parametrize(("seed", "tilt_deg"), [(20068, 60), (20135, 73)])
def test_the_frames_shadow_does_not_set_the_scale_of_a_low_view(seed, tilt_deg, off_mm):
    still = random_still(seed, Game.CARROM, tilt_deg)
    assert off_mm(find_board(still.picture).camera, still.fit.camera) < 4


@pytest.mark.parametrize(("seed", "tilt_deg"), [(20040, 5), (20141, 65)])
def test_a_worn_carrom_board_is_fitted_well_or_with_a_doubt(seed, tilt_deg, off_mm):
    still = random_still(seed, Game.CARROM, tilt_deg, worn=True)
    fit = find_board(still.picture)
    if off_mm(fit.camera, still.fit.camera) >= 8:
        assert "Check that the outline sits on them" in fit.doubt
        assert fit.error_mm > 5  # so that no near call on it is sure


def test_a_carrom_board_with_no_print_is_found_by_its_frame_and_pockets(filmed, off_mm):
    stage, true = filmed(Game.CARROM)
    picture = stage.picture([])
    on_board = true.camera.to_mm(np.dstack(np.meshgrid(np.arange(800), np.arange(600))))
    printed = np.abs(on_board).max(axis=-1) < 315
    picture[printed] = cv2.medianBlur(picture, 61)[printed]
    fit = find_board(picture)
    assert not fit.board.base_seen
    assert off_mm(fit.camera, true.camera) < 3


@pytest.mark.parametrize("game", Game)
def test_a_blurred_copy_behind_an_upright_post_is_not_taken_for_the_board(filmed, game):
    stage, true = filmed(game, 0, focal_px=520, size_px=(720, 406))
    picture = stage.picture([])
    post = cv2.GaussianBlur(cv2.resize(picture, (2270, 1280))[:, 775:1495], (0, 0), 3)
    post[437:843] = picture
    assert px_per_mm(find_board(post).camera)[0] == pytest.approx(px_per_mm(true.camera)[0], rel=0.03)


def test_the_lens_is_measured(filmed, off_mm):
    stage, true = filmed(Game.CROKINOLE, 45, focal_px=600, distance_mm=850, distortion=-0.12, at_mm=(120, 0))
    camera = find_board(stage.picture([])).camera
    assert camera.distortion == pytest.approx(-0.12, abs=0.02)
    assert camera.focal_px == pytest.approx(600, rel=0.03)
    assert off_mm(camera, true.camera) < 0.7


def test_a_stretched_picture_is_not_taken_for_a_tilted_one(filmed):
    stage, _ = filmed(Game.CROKINOLE, 0)
    assert find_board(cv2.resize(stage.picture([]), (830, 600))).camera.tilt_deg < 3


@pytest.mark.parametrize("game", Game)
@pytest.mark.parametrize("bearing_deg", [60, 120])
def test_the_axes_are_those_nearest_the_pictures(filmed, game, bearing_deg):
    stage, true = filmed(game, bearing_deg=bearing_deg)
    assert apart_mm(true.camera, find_board(stage.picture([])).camera) < 1.5


def test_of_two_boards_the_nearer_is_taken(filmed):
    far, _ = filmed(Game.CROKINOLE, distance_mm=1900)
    near, true = filmed(Game.CARROM)
    fit = find_board(np.hstack([near.picture([]), far.picture([])]))
    assert marks.centre_px(fit) == pytest.approx(marks.centre_px(true), abs=2)


def test_a_board_partly_outside_the_picture_is_found_with_advice(filmed):
    stage, true = filmed(Game.CROKINOLE)
    fit = find_board(stage.picture([])[:, :480])
    assert marks.centre_px(fit) == pytest.approx(marks.centre_px(true), abs=1)
    assert "outside the picture" in " ".join(fit.advice)


def test_a_very_low_view_gets_advice(filmed):
    stage, true = filmed(Game.CROKINOLE, 75, focal_px=1500, distance_mm=1600)
    low_rail = replace(stage.scene, body=replace(stage.scene.body, rail_height_mm=5))
    assert "Raise the camera" in " ".join(find_board(Stage(low_rail, true.camera).picture([])).advice)


def test_a_board_whose_lines_are_washed_out_is_found_by_its_pegs_with_a_doubt(filmed):
    stage, true = filmed(Game.CROKINOLE, 72, focal_px=1500, distance_mm=1700)
    body = replace(stage.scene.body, lines=stage.scene.body.surface.bgr)
    board = CrokinoleBoard()
    fit = find_board(Stage(replace(stage.scene, board=board, body=body), true.camera).picture([]))
    assert furthest(marks.pegs_px(fit), true.camera.to_px(board.pegs_mm)) < 4
    assert fit.board.rings_mm == pytest.approx(board.rings_mm, abs=5)
    assert fit.doubt
    assert fit.error_mm > 1.5


def test_a_board_that_is_small_in_the_picture_is_found(filmed):
    stage, true = filmed(Game.CROKINOLE)
    fit = find_board(np.pad(stage.picture([]), ((0, 900), (0, 1800), (0, 0)), "edge"))
    assert marks.centre_px(fit) == pytest.approx(marks.centre_px(true), abs=1)


def test_naming_the_other_game_is_refused(filmed):
    with pytest.raises(BoardNotFound, match="a crokinole board, not a carrom one"):
        find_board(filmed(Game.CROKINOLE)[0].picture([]), Game.CARROM)


def target():
    picture = np.full((480, 640, 3), 230, np.uint8)
    for radius in range(25, 230, 25):
        cv2.circle(picture, (320, 240), radius, (20, 20, 20), 2, cv2.LINE_AA)
    return picture


def picture_frame():
    picture = np.full((480, 640, 3), 60, np.uint8)
    cv2.rectangle(picture, (100, 20), (540, 460), (150, 190, 220), -1)
    for half in (140, 158):
        cv2.rectangle(picture, (320 - half, 240 - half), (320 + half, 240 + half), (20, 20, 20), 2)
    return picture


def tiles():
    picture = np.full((720, 1280, 3), 200, np.uint8)
    for start in (0, 1, 2):
        picture[start::35] = picture[:, start::35] = 40
    return picture


NO_BOARD = {
    "tiles": tiles,
    "blank": lambda: np.zeros((720, 1280, 3), np.uint8),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (360, 640, 3), np.uint8),
    "title": lambda: cv2.putText(np.zeros((360, 640, 3), np.uint8), "ROUND ONE", (40, 200), 0, 3, (255,) * 3, 6),
    "one pixel": lambda: np.zeros((1, 1, 3), np.uint8),
    "strip": lambda: np.random.default_rng(0).integers(0, 256, (75, 20_000, 3), np.uint8),
    "target": target,
    "picture frame": picture_frame,
}


@pytest.mark.parametrize("name", NO_BOARD)
def test_a_picture_with_no_board_is_refused(name):
    with pytest.raises(BoardNotFound, match="No crokinole or carrom board"):
        find_board(NO_BOARD[name]())


def test_a_carrom_board_with_one_side_outside_the_picture_is_found(filmed):
    stage, true = filmed(Game.CARROM)
    fit = find_board(stage.picture([])[:, :500])
    assert marks.centre_px(fit) == pytest.approx(marks.centre_px(true), abs=2)
