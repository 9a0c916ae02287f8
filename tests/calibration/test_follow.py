import cv2
import numpy as np
import pytest

from calibration.follow import Follower, Motion, refit
from calibration.plane import apart_mm
from referee.model.board import Game
from tools.render.arms import Arm, random_arm_look
from tools.render.layouts import random_layout

pytestmark = pytest.mark.parametrize("game", Game)


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


@pytest.fixture
def follower(filmed, game):
    stage, fit = filmed(game)
    return Follower(fit, stage.picture([]))


@pytest.mark.parametrize("shrink", [1, 2])
def test_arms_discs_and_a_change_of_light_move_nothing(filmed, game, follower, shrink):
    stage, fit = filmed(game)
    rng = np.random.default_rng(0)
    pieces = [laid.piece for laid in random_layout(rng, stage.scene, 16, hole_odds=0.1)]
    arms = [Arm(random_arm_look(rng), (0, 40), 45), Arm(random_arm_look(rng), (-120, 0), 200)]
    frame = grey(stage.picture(pieces, arms)) * np.linspace(0.35, 0.9, 800) + rng.normal(10, 2, (600, 800))
    frame = cv2.resize(
        frame.clip(0, 255).astype(np.uint8), None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA
    )
    assert follower.check(frame) is Motion.STEADY
    assert follower.fit is fit


@pytest.mark.parametrize(
    "change",
    [{"at_mm": (1.5, 0)}, {"at_mm": (20, -25), "bearing_deg": 93}, {"bearing_deg": 100}, {"focal_px": 770}],
    ids=str,
)
def test_a_nudge_a_bump_a_turn_or_a_zoom_is_followed(filmed, game, follower, change):
    board = follower.fit.board
    stage, true = filmed(game, **change)
    frame = grey(stage.picture([]))
    assert follower.check(frame) is Motion.MOVED
    assert follower.fit.board is board
    assert apart_mm(true.camera, follower.fit.camera) < 0.5
    assert follower.check(frame) is Motion.STEADY


def test_a_cut_or_a_covered_lens_loses_the_board_until_the_view_is_back(filmed, game, follower):
    assert follower.check(grey(filmed(game, 65, 30)[0].picture([]))) is Motion.LOST
    assert follower.check(np.zeros((600, 800), np.uint8)) is Motion.LOST
    assert follower.check(grey(filmed(game)[0].picture([]))) is Motion.STEADY


def test_a_remembered_fit_keeps_its_board_and_seats_at_another_resolution(filmed, game):
    _, remembered = filmed(game, bearing_deg=180)
    stage, true = filmed(game, bearing_deg=183, at_mm=(10, 5), size_px=(1000, 750), focal_px=900)
    fit = refit(remembered, stage.picture([]))
    assert fit.board is remembered.board
    assert apart_mm(true.camera, fit.camera) < 0.7


def test_a_remembered_fit_is_dropped_when_its_board_is_gone(filmed, game):
    _, remembered = filmed(game)
    assert refit(remembered, filmed(game, at_mm=(150, 0))[0].picture([])) is None
    assert refit(remembered, filmed(game, seed=OTHER_SIZES)[0].picture([])) is None


OTHER_SIZES = 4
