"""Renders bare scenes for the board net. Rooms, crops and cameras' faults are added as it trains."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import Game
from tools.render.boards import BASE_MM
from tools.render.cameras import camera_on_board
from tools.render.layouts import random_layout
from tools.render.materials import pick
from tools.render.scene import random_scene
from tools.render.stage import Stage
from tools.render.stills import undeveloped
from tools.render.variety import varied

SCENES_A_SHARD = 100
TRAINING = 3  # keeps these seeds apart from those of other renders
PIXELS = 130_000


@dataclass(frozen=True)
class BoardScene:
    picture: Array
    solid: Array  # 255 on the board and its frame, and on arms and clutter
    fit: Fit


def write_shard(folder: Path, shard: int) -> None:
    rng = np.random.default_rng([TRAINING, shard])
    scenes = [_packed_scene(rng) for _ in range(SCENES_A_SHARD)]
    (part := folder / f"{shard}.part").write_bytes(pickle.dumps(scenes))
    part.replace(folder / f"{shard:04}.scenes")


def read_scenes(folder: Path) -> list[BoardScene]:
    scenes = []
    for path in sorted(folder.glob("*.scenes")):
        for each in pickle.loads(path.read_bytes()):
            picture, masks = (np.asarray(cv2.imdecode(each[part], cv2.IMREAD_COLOR)) for part in ("jpeg", "masks_png"))
            scenes.append(BoardScene(picture, masks[..., 0] | masks[..., 1], each["fit"]))
    return scenes


def _packed_scene(rng: Generator) -> dict[str, Array | Fit]:
    game = pick(rng, Game.CROKINOLE, Game.CARROM, weights=(2, 3))
    scene = replace(varied(random_scene(rng, game), rng), decoys=rng.random() < 0.5)
    if game is Game.CROKINOLE:
        tilt_deg = pick(rng, rng.uniform(0, 20), rng.uniform(15, 62), rng.triangular(58, 75, 84), weights=(3, 2, 5))
    else:
        tilt_deg = pick(rng, rng.uniform(0, 20), rng.uniform(15, 55), rng.triangular(48, 64, 79), weights=(2, 2, 3))
    stage = Stage(scene, camera_on_board(rng, tilt_deg, PIXELS, 440 if game is Game.CROKINOLE else 580))
    still = undeveloped(stage, random_layout(rng, scene, pick(rng, 0, 3, 6, 12, 19), hole_odds=0.25), rng, mess=0.45)
    on_board = stage.canvas([]).heights_mm > 0.1 - scene.body.ditch_depth_mm - BASE_MM
    if game is Game.CARROM:  # pockets are deeper than the table
        on_board |= np.abs(stage.canvas([]).ground_mm.view(np.float32).reshape(*on_board.shape, 2)).max(axis=-1) < 372
    masks = np.dstack([on_board * np.uint8(255), still.cover, np.zeros_like(still.cover)])
    jpeg = cv2.imencode(".jpg", still.picture, (cv2.IMWRITE_JPEG_QUALITY, 96))[1]
    return {"jpeg": jpeg, "masks_png": cv2.imencode(".png", masks)[1], "fit": still.fit}
