from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from calibration.fit import Fit
from tools.render.cameras import aim_camera
from tools.render.scene import random_scene
from tools.render.stage import Stage

BARE_PRINT = 12  # a seed that prints no logos


@pytest.fixture(scope="session")
def stage_of():
    """A clean board with usual discs that the net was not trained on, at 720p, and its true fit."""

    @cache
    def make(game, tilt_deg=5, seed=0):
        scene = random_scene(np.random.default_rng(seed), game, plain=True)
        looks = {colour: replace(look, rounding_mm=1.8) for colour, look in scene.looks.items()}
        scene = replace(scene, looks=looks, body=replace(scene.body, ditch=scene.body.rail), seed=BARE_PRINT)
        camera = aim_camera((1280, 720), tilt_deg, 90, 1400, 1150 + 8 * tilt_deg)
        return Stage(scene, camera), Fit(scene.board, camera, error_mm=0.2)

    return make
