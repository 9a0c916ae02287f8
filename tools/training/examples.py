"""Renders training examples: straightened views, and what the nets should say of each block.

python -m tools.training.examples FOLDER --shards 1000 --workers 12

The trainers render what they lack by themselves. This command lets other cores go on rendering while one trains.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from enum import IntEnum
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.camera import Camera
from calibration.fit import Fit
from calibration.straighten import Straightener
from referee.model.board import CarromBoard, CrokinoleBoard, Game
from tools.render.cameras import random_camera
from tools.render.layouts import played_layout
from tools.render.materials import pick
from tools.render.scene import Lamp, random_scene
from tools.render.sets import in_use, other_sets
from tools.render.stage import Stage
from tools.render.stills import Still, photograph
from tools.render.variety import varied
from vision.detection import inputs
from vision.detection.found import Place

SCENES_A_SHARD, LAYOUTS_A_SCENE = 16, 3
HOLE_ODDS = 0.2  # of a piece on the centre: more than in play, since a board has only one centre to learn from
NEAR_MM = 6.0  # blocks this near to a disc's middle should report it; the nearest is always within 5.7
FAR_MM = 10.5  # and those further than this should not
PLAIN_SHARE, HIDDEN_SHARE = 0.45, 0.12  # a disc must be found if this much shows, and can't be if only that much
TRAINING = 4  # keeps these seeds apart from those of other renders


class Target(IntEnum):
    """The layers after the hints. X and Y are a vector."""

    X = 0
    Y = 1
    DISC = 2
    COUNTS = 3  # whether DISC is to be learnt here
    NEAR = 4  # whether the layers that describe a disc are
    RADIUS = 5
    RISE = 6
    HOLE = 7
    OUT = 8
    COVER = 9


def write_shard(folder: Path, shard: int) -> None:
    rng = np.random.default_rng([TRAINING, shard])
    examples = [each for _ in range(SCENES_A_SHARD) for each in _examples(rng)]
    for name, arrays in zip(("views", "layers"), zip(*examples, strict=True), strict=True):
        np.save(folder / f"{shard}.part.npy", np.array(arrays))
        (folder / f"{shard}.part.npy").replace(folder / f"{shard:04}.{name}.npy")


def random_stage(rng: Generator, game: Game) -> tuple[Stage, Fit]:
    """A board before a camera, and what calibration might make of the two."""
    scene = random_scene(rng, game, plain=rng.random() < 0.08)
    scene = replace(pick(rng, scene, varied(scene, rng), weights=(1, 2)), decoys=rng.random() < 0.7)
    if rng.random() < 0.15:  # one lamp, hung low, casts long and dark shadows
        lamp = Lamp(complex(*rng.normal(0, 0.8, 2)), rng.uniform(0.55, 0.85), rng.uniform(0.03, 0.3))
        scene = replace(scene, lamps=(lamp,))
    if scene.board.game is Game.CROKINOLE:
        tilt_deg = pick(rng, rng.uniform(0, 18), rng.uniform(15, 55), rng.triangular(55, 75, 83), weights=(3, 2, 5))
    else:
        tilt_deg = pick(rng, rng.uniform(0, 18), rng.uniform(15, 55), rng.triangular(45, 64, 78), weights=(2, 2, 3))
    side_px = pick(rng, rng.uniform(260, 400), rng.uniform(340, 650), rng.uniform(550, 900), weights=(1, 3, 3))
    side_px = int(side_px * (1 + (tilt_deg / 77) ** 3 * 0.6))
    distance_mm = pick(rng, None, rng.uniform(750, 1100), weights=(3, 1))
    camera = _cropped(rng, random_camera(rng, (side_px, side_px), tilt_deg, distance_mm))
    painted = replace(scene, body=replace(scene.body, hole_depth_mm=0.5))  # a hole whose wall doesn't show
    stage, believed = Stage(pick(rng, scene, painted, weights=(6, 1)), camera), _miscalibrated(rng, camera)
    board = replace(scene.board, edge_mm=scene.board.edge_mm + pick(rng, 1, 1, 5) * rng.normal())
    if isinstance(board, CarromBoard):  # pockets that are out of view are only guessed at
        pockets_mm = np.multiply(board.pockets_mm, 1 + pick(rng, 0, 0.005, 0.04) * rng.normal())
        pockets_mm += rng.normal(0, pick(rng, 0, 0, 0, 15), pockets_mm.shape)
        board = replace(board, pockets_mm=tuple((x, y) for x, y in pockets_mm.tolist()))
    return stage, Fit(board, believed)


def random_still_on(stage: Stage, rng: Generator, mess: float) -> Still:
    """A position, played with one of the sets that fit this board."""
    scene = other_sets(stage.scene, rng)
    discs = in_use(played_layout(rng, scene, HOLE_ODDS), scene, stage.camera.tilt_deg, rng)
    return photograph(stage, discs, rng, mess)


def straightener_for(believed: Fit) -> Straightener:
    """At the usual height of a face, since one camera can't measure it."""
    usual = CarromBoard if believed.board.game is Game.CARROM else CrokinoleBoard
    return Straightener(believed.camera, inputs.REACH_MM, inputs.CELL_MM, usual.disc_height_mm)


def _examples(rng: Generator) -> list[tuple[Array, Array]]:
    stage, believed = random_stage(rng, pick(rng, Game.CROKINOLE, Game.CARROM, weights=(9, 11)))
    straightener, examples = straightener_for(believed), []
    hints = inputs.hints(believed.board, straightener)
    for _ in range(LAYOUTS_A_SCENE):
        still = random_still_on(stage, rng, mess=pick(rng, 0.2, 0.9))
        view = straightener.view(still.picture) * straightener.in_picture[..., None]
        examples.append((view, np.concatenate([hints, _targets(still, straightener)]).astype(np.float16)))
    return examples


def _cropped(rng: Generator, camera: Camera) -> Camera:
    """The same camera, with only the pixels that the view needs. The picture's edges may cross the board."""
    corners = camera.to_px(np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * (inputs.REACH_MM + 8), 10)
    low = np.maximum(corners.min(axis=0) - 3, -0.1 * camera.size_px[0])
    high = np.minimum(corners.max(axis=0) + 3, 1.1 * camera.size_px[0])
    cuts = np.maximum(rng.uniform(-0.15, 0.25, (2, 2)), 0) * (high - low) * (rng.random() < 0.3)
    low, size = (low + cuts[0]).astype(int), (high - low - cuts.sum(axis=0)).astype(int)
    x, y = ((np.array(camera.size_px) - size) / 2 - low).tolist()
    return replace(camera, size_px=tuple(size.tolist()), axis_offset_px=(x, y), distortion=0.0)


def _miscalibrated(rng: Generator, camera: Camera) -> Camera:
    """What calibration might make of a camera. From above, it can hardly tell the focal length."""
    focal_px = camera.focal_px * np.exp(rng.normal(0, 0.25) * np.cos(np.radians(camera.tilt_deg)) ** 4)
    marks_mm = np.array([(x, y) for x in (-250.0, 0, 250) for y in (-250.0, 0, 250)])
    slip_mm = rng.normal(0, pick(rng, 0.3, 0.6, 1.5), 2) + rng.normal(0, 0.5, marks_mm.shape)
    if rng.random() < 0.15:  # a board whose lines were not traced
        slip_mm += rng.normal(0, 3, 2) + marks_mm @ rng.normal(0, 0.02, (2, 2))
    seen_px = camera.to_px(marks_mm + slip_mm) - (np.array(camera.size_px) - 1) / 2 - camera.axis_offset_px
    start = np.array(camera.rotation), np.multiply(camera.translation_mm, (1, 1, focal_px / camera.focal_px))
    marks = np.column_stack([marks_mm, np.zeros(len(marks_mm))])
    _, rotation, translation = cv2.solvePnP(marks, seen_px, np.diag([focal_px, focal_px, 1]), np.zeros(4), *start, True)
    (rx, ry, rz), (x, y, z) = map(float, rotation.ravel()), map(float, translation.ravel())
    return replace(camera, focal_px=focal_px, rotation=(rx, ry, rz), translation_mm=(x, y, z))


def _targets(still: Still, straightener: Straightener) -> Array:
    true, believed, blocks = still.fit.camera, straightener.camera, inputs.blocks_mm(straightener)
    targets = np.zeros((len(Target), *blocks.shape[:2]), np.float32)
    targets[Target.COUNTS] = 1
    targets[Target.COVER] = inputs.in_blocks(straightener.view(still.cover) * straightener.in_picture) / 255
    for laid, shown in zip(still.discs, still.shown, strict=True):
        if shown < HIDDEN_SHARE:
            continue
        piece, out = laid.piece, laid.place is Place.OUT
        face = believed.to_mm(true.to_px(piece.at_mm, piece.top_mm), straightener.height_mm)
        stands = face if out else believed.to_mm(true.to_px(piece.at_mm))
        apart_mm = np.hypot(blocks[..., 0] - face[0], blocks[..., 1] - face[1])
        near = apart_mm < FAR_MM
        layers = {
            Target.DISC: apart_mm[near] < NEAR_MM,
            Target.COUNTS: (apart_mm[near] < NEAR_MM) & (shown >= PLAIN_SHARE),
            Target.NEAR: 1,
            Target.X: (stands[0] - blocks[near][:, 0]) / inputs.BLOCK_MM,
            Target.Y: (stands[1] - blocks[near][:, 1]) / inputs.BLOCK_MM,
            Target.RADIUS: np.log(piece.look.radius_mm / inputs.USUAL_RADIUS_MM),
            Target.RISE: 0 if out else (piece.top_mm - straightener.height_mm) / inputs.BLOCK_MM,
            Target.HOLE: laid.place is Place.HOLE,
            Target.OUT: out,
        }
        for target, value in layers.items():
            targets[target][near] = value
    return targets


def write_missing(
    write: Callable[[Path, int], None], folder: Path, shards: int, ending: str, workers: int = 1, first: int = 0
) -> None:
    """Write so many shards, numbered from `first`. A shard is there once it has a file with this ending."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [shard for shard in range(first, first + shards) if not (folder / f"{shard:04}{ending}").exists()]
    with ProcessPoolExecutor(workers) as pool:
        list(pool.map(partial(write, folder), missing))


def main() -> None:
    parser = argparse.ArgumentParser(description="Render examples for the disc nets.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shards", type=int, required=True)
    parser.add_argument("--first", type=int, default=0, help="the first shard's number, which is its seed")
    parser.add_argument("--workers", type=int, default=1)
    args = parser.parse_args()
    write_missing(write_shard, args.folder, args.shards, ".layers.npy", args.workers, args.first)


if __name__ == "__main__":
    main()
