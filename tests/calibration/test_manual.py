import numpy as np
import pytest

from calibration.fit import BoardNotFound
from calibration.manual import fit_from_handles, handles_px
from calibration.plane import apart_mm
from referee.model.board import Game

BLANK = np.full((600, 800, 3), 128, np.uint8)


@pytest.mark.parametrize("game", Game)
def test_rough_handles_snap_to_the_lines(filmed, game):
    stage, true = filmed(game, 45)
    rough = handles_px(true) + np.array([(4, -2), (-3, 3), (2, 4), (-4, 0)])
    assert apart_mm(true.camera, fit_from_handles(stage.picture([]), game, rough).camera) < 1.5


@pytest.mark.parametrize("game", Game)
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 2, 1), (0, 2, 1, 3)])
def test_handles_in_any_order_hold_where_no_lines_show(filmed, game, order):
    handles = handles_px(filmed(game, 45)[1])
    fit = fit_from_handles(BLANK, game, handles[list(order)])
    assert handles_px(fit) == pytest.approx(handles, abs=1.5)
    assert fit.camera.tilt_deg == pytest.approx(45, abs=2)
    assert fit.error_mm > 2


@pytest.mark.parametrize("game", Game)
def test_handles_that_miss_the_lines_are_doubted(filmed, game):
    stage, true = filmed(game, 30)
    picture, handles = stage.picture([]), handles_px(true)
    assert not fit_from_handles(picture, game, handles).doubt
    assert "by hand" in fit_from_handles(picture, game, 1.3 * handles - 0.3 * handles.mean(axis=0)).doubt


@pytest.mark.parametrize(
    "handles",
    [
        [(100, 100)] * 4,
        [(0, 0), (100, 100), (200, 200), (300, 300)],
        [(0, 0), (400, 0), (0, 400), (90, 90)],
        [(0, 0), (400, 0), (400, 400)],
        [(0, 0), (400, 0), (400, 400), (np.nan, 400)],
        [(0, 0), (1e12, 0), (400, 400), (0, 400)],
    ],
)
def test_handles_that_outline_nothing_are_refused(handles):
    with pytest.raises(BoardNotFound, match="don't outline a board"):
        fit_from_handles(BLANK, Game.CROKINOLE, handles)
