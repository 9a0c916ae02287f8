import numpy as np
import pytest

from calibration.camera import Camera
from calibration.straighten import Straightener

TILTED = Camera((1280, 720), 1000.0, (-0.6, 0.1, 0.3), (20.0, -10.0, 1200.0), distortion=-0.1, axis_offset_px=(8, -5))


@pytest.mark.parametrize("height_mm", [0, 10])
def test_a_point_comes_back_from_the_picture(height_mm):
    points = np.random.default_rng(0).uniform(-330, 330, (50, 2))
    assert TILTED.to_mm(TILTED.to_px(points, height_mm), height_mm) == pytest.approx(points)


def test_a_raised_point_leans_away_from_the_camera():
    seems = TILTED.to_mm(TILTED.to_px((100, 50), 10))
    assert seems == pytest.approx((100, 50) + 10 * TILTED.lean((100, 50)), abs=0.1)


def test_a_camera_survives_the_log():
    assert Camera.from_numbers(TILTED.numbers()) == TILTED


def test_a_spot_is_straightened_to_its_place_on_the_board():
    pixels = np.dstack(np.meshgrid(np.arange(1280), np.arange(720)))
    picture = (np.linalg.norm(TILTED.to_mm(pixels, 10) - (120, -80), axis=-1) < 16).astype(np.uint8) * 255
    straightener = Straightener(TILTED, 360, 3, height_mm=10)
    view = straightener.view(picture)
    assert np.average(straightener.grid_mm.reshape(-1, 2), 0, view.ravel()) == pytest.approx((120, -80), abs=0.3)
