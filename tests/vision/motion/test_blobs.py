"""What the comparison with the empty board makes of single pictures."""

from dataclasses import replace

import numpy as np
import pytest

from calibration.fit import Fit
from referee.model.board import Colour, Game
from tools.render.clutter import draw_powder
from tools.render.discs import Piece
from tools.render.stage import Stage
from tools.simulator.scenery import Style, camera_for, scene_for
from tools.training.first_odds import FIRST_ODDS
from vision.detection.found import LIKELY
from vision.geometry import lengths
from vision.logbook import Logbook
from vision.scene import Scene
from vision.shots.episode import Detection
from vision.shots.hole import HoleWatch
from vision.shots.odds import evidence
from vision.shots.update import at_detection
from vision.sources.frames import PictureFrame
from vision.state.board import BoardState
from vision.state.colours import colours_for


class Table:
    """A club board whose empty surface has been learned."""

    def __init__(self, game):
        rng = np.random.default_rng(0)
        drawn = scene_for(rng, game, Style.CLUB)
        self.looks, self.stage = drawn.looks, Stage(drawn, camera_for(rng, drawn, Style.CLUB, (720, 720), 10, None))
        empty, state = PictureFrame(0, self.stage.picture([])), BoardState(colours_for(drawn.board), [], 1)
        self.scene = Scene(Fit(drawn.board, self.stage.camera), empty, state)
        frame = self.scene.add(empty)
        self.scene.learn(frame, self.scene.observe(frame))

    def observe(self, picture):
        return self.scene.observe(self.scene.unbuffered(PictureFrame(1, picture)))


@pytest.fixture(scope="module")
def carrom():
    return Table(Game.CARROM)


@pytest.mark.parametrize("colour", [Colour.WHITE, Colour.BLACK])
@pytest.mark.parametrize("smear_mm", [(0, 0), (30, 10)])
def test_a_coin_is_a_free_disc_even_as_a_streak(carrom, colour, smear_mm):
    seen = carrom.observe(carrom.stage.picture([Piece(carrom.looks[colour], (120, -40), smear_mm=smear_mm)])).seen
    [at_mm] = seen.blobs_mm[seen.free_chances > LIKELY]
    assert at_mm == pytest.approx((120, -40), abs=8)


def test_powder_stands_out_like_a_coin_and_is_none(carrom):
    canvas = carrom.stage.canvas([])
    draw_powder(canvas, np.random.default_rng(0), 120 - 40j, 30)
    observation = carrom.observe(canvas.picture)
    assert lengths(observation.seen.contrast((120, -40))) > 0.08
    assert not any(observation.seen.blob_chances > LIKELY)
    assert not any(each.score > LIKELY for each in observation.sightings)


def test_a_large_striker_is_measured():
    table = Table(Game.CARROM)
    picture = table.stage.picture([Piece(replace(table.looks[Colour.STRIKER], radius_mm=27), (100, 150))])
    [sighting] = table.observe(picture).sightings
    table.scene.state.discs = [replace(at_detection(1, Colour.STRIKER, Detection(sighting, 1, True, 100)), held=True)]
    calibrated, *_ = Logbook(table.scene).board(1, ())
    assert calibrated.board.striker_radius_mm == pytest.approx(27, abs=1)


@pytest.mark.parametrize(
    ("at_mm", "lift_mm", "is_twenty"), [((0, 0), -6, True), ((11, 4), 0, False), ((40, 0), 0, False)]
)
def test_only_a_disc_that_lies_flat_in_the_hole_fills_it(at_mm, lift_mm, is_twenty):
    table, hole = Table(Game.CROKINOLE), HoleWatch()
    hole.remember(table.observe(table.stage.picture([])))
    after = table.observe(table.stage.picture([Piece(table.looks[Colour.SECOND], at_mm, lift_mm)]))
    assert (hole.odds(after, disturbed=False) > 0) == is_twenty


@pytest.mark.parametrize("decision", FIRST_ODDS)
def test_the_fitted_odds_run_the_way_that_the_first_ones_do(decision):
    for name, (values, odds) in FIRST_ODDS[decision].items():
        low, high = (evidence(decision, {name: value})[name] for value in (values[0], values[-1]))
        assert np.sign(high - low) == np.sign(odds[-1] - odds[0]), name
