"""What the motion net, and a reading at rest, make of single pictures."""

from dataclasses import replace

import numpy as np
import pytest

from calibration.fit import Fit
from referee.model.board import Colour, Game
from referee.model.observed import Calibrated
from tools.render.clutter import draw_powder
from tools.render.discs import Piece
from tools.render.stage import Stage
from tools.simulator.scenery import Style, camera_for, scene_for
from vision.geometry import lengths
from vision.logbook import Logbook
from vision.motion.sampler import Sampler
from vision.sources.frames import PictureFrame
from vision.state.reader import BoardReader
from vision.tracking.episode import Episode
from vision.tracking.graph import Graph


class Table:
    """A club board whose empty surface has been learned."""

    def __init__(self, game):
        rng = np.random.default_rng(0)
        drawn = scene_for(rng, game, Style.CLUB)
        self.board, self.looks = drawn.board, drawn.looks
        self.stage = Stage(drawn, camera_for(rng, drawn, Style.CLUB, (720, 720), 10, None))
        self.sampler = Sampler(Fit(drawn.board, self.stage.camera), PictureFrame(0, self.stage.picture([])))
        self._reader = BoardReader(self.sampler)
        self._last = self._reader.read(self.sampler.latest, second_opinion=False)

    def blobs(self, picture):
        """Of a picture that follows one of the empty board."""
        empty = self.stage.picture([])
        for each in (empty, picture):
            self.sampler.see(PictureFrame(self.sampler.latest.t + 1, each), in_motion=True)
        blobs = self.sampler.latest.foreground.blobs
        return blobs[blobs["odds"] > 0]

    def episode(self, picture):
        start, first = self._last
        end, last = self._last = self._reader.read(self.sampler.examine(PictureFrame(start.t + 1, picture)), False)
        return Episode(self.board, start, [first.foreground, last.foreground], end, in_motion=True)


@pytest.fixture(scope="module")
def carrom():
    return Table(Game.CARROM)


@pytest.mark.parametrize("colour", [Colour.WHITE, Colour.BLACK])
@pytest.mark.parametrize("smear_mm", [(0, 0), (30, 10)])
def test_a_coin_is_a_free_disc_even_as_a_streak(carrom, colour, smear_mm):
    [blob] = carrom.blobs(carrom.stage.picture([Piece(carrom.looks[colour], (120, -40), smear_mm=smear_mm)]))
    assert blob["at_mm"] == pytest.approx((120, -40), abs=8)
    assert blob["held"] < 0
    assert lengths(blob["streak_mm"]) == pytest.approx(lengths(smear_mm), abs=20)


def test_powder_is_no_coin():
    table = Table(Game.CARROM)
    canvas = table.stage.canvas([])
    draw_powder(canvas, np.random.default_rng(0), 120 - 40j, 30)
    assert (table.sampler.examine(PictureFrame(1, canvas.picture)).foreground.blobs["odds"] < 0).all()
    assert (Graph(table.episode(canvas.picture), []).detection_odds < 0).all()


def test_a_coin_that_was_taken_for_the_surface_leaves_no_ghost_when_it_moves():
    table = Table(Game.CARROM)
    baked = table.sampler.examine(PictureFrame(1, table.stage.picture([Piece(table.looks[Colour.WHITE], (120, -40))])))
    for _ in range(4):
        table.sampler.background.learn(baked.look, np.ones(baked.look.shape[1:], bool))
    [blob] = table.blobs(table.stage.picture([Piece(table.looks[Colour.WHITE], (-60, 150))]))
    assert blob["at_mm"] == pytest.approx((-60, 150), abs=4)


def test_a_large_striker_is_measured():
    table, logbook = Table(Game.CARROM), Logbook()
    episode = table.episode(
        table.stage.picture([Piece(replace(table.looks[Colour.STRIKER], radius_mm=27), (100, 150))])
    )
    log = [*logbook.take(Calibrated(0, table.board, ())), *logbook.take(replace(episode, in_motion=False))]
    *_, calibrated = (each for each in log if isinstance(each, Calibrated))
    assert calibrated.board.striker_radius_mm == pytest.approx(27, abs=1)


@pytest.mark.parametrize(
    ("at_mm", "lift_mm", "is_twenty"), [((0, 0), -6, True), ((11, 4), 0, False), ((40, 0), 0, False)]
)
def test_only_a_disc_that_lies_flat_in_the_hole_fills_it(at_mm, lift_mm, is_twenty):
    table = Table(Game.CROKINOLE)
    episode = table.episode(table.stage.picture([Piece(table.looks[Colour.SECOND], at_mm, lift_mm)]))
    assert (Graph(episode, []).hole_odds > 0) == is_twenty
