from functools import cache

import numpy as np
import pytest

from calibration.fit import Fit
from calibration.plane import apart_mm, turned
from tools.render.cameras import aim_camera
from tools.render.scene import random_scene
from tools.render.stage import Stage


@pytest.fixture(scope="session")
def filmed():
    """An empty plain board through a given camera: its stage, and the true fit."""

    @cache
    def film(game, tilt_deg=20, bearing_deg=90, focal_px=720, distance_mm=1250, seed=1, size_px=(800, 600), **aim):
        scene = random_scene(np.random.default_rng(seed), game, plain=True)
        camera = aim_camera(size_px, tilt_deg, bearing_deg, distance_mm, focal_px, **aim)
        return Stage(scene, camera), Fit(scene.board, camera)

    return film


@pytest.fixture(scope="session")
def off_mm():
    """How far a camera is from the true one at the board's rim, whichever seat it takes for the first."""
    return lambda camera, true: min(apart_mm(true, turned(camera, quarters * np.pi / 2)) for quarters in range(4))
