"""Sets rendered boards in rooms, and makes of them the views and targets of the board net's two jobs."""

from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.board_map import (
    BLOCKS_MM,
    BLOCKS_PX,
    STANDARD,
    VIEW_PX,
    VIEW_TO_MM,
    net_inputs,
    normals_at,
    resized,
    sizes_of,
    view_of,
)
from calibration.plane import BOARD_MM, Plane, plane_of, rightward
from referee.model.board import Game
from tools.render.materials import any_colour, pick, white
from tools.render.rooms import SIDE_PX, draw_lookalike, random_room
from tools.training.board_scenes import BoardScene, read_scenes

ROOMS = 300
ALIGNING_SHARE = 0.58
NO_BOARD_SHARE = 0.07
BARE_SHARE = 0.13  # of the rooms: a backdrop of one colour
BEYOND_EDGE_MM = 25.0  # places are learnt this far outside the surface


class Target(IntEnum):
    CROKINOLE = 0
    CARROM = 1
    LOCATE = 2  # whether the next four are to be learnt here
    X = 3
    Y = 4
    TURN_COS = 5
    TURN_SIN = 6
    ALIGN = 7  # likewise
    SHIFT_X = 8
    SHIFT_Y = 9
    NORMAL_X = 10
    NORMAL_Y = 11


class BoardBatches:
    def __init__(self, folder: Path) -> None:
        rng = np.random.default_rng(0)
        self._scenes, self._rooms = read_scenes(folder), [random_room(rng) for _ in range(ROOMS)]

    def draw(self, rng: Generator, size: int) -> list[Array]:
        """Views, hints and targets, channels first."""
        examples = []
        for index in range(size):
            aligning = index < ALIGNING_SHARE * size
            view, targets = self.example(rng, aligning)
            examples.append((*net_inputs(view, aligning), targets))
        return [np.array(each) for each in zip(*examples, strict=True)]

    def example(self, rng: Generator, aligning: bool) -> tuple[Array, Array]:
        targets = np.zeros((len(Target), *BLOCKS_PX.shape[:2]), np.float32)
        if rng.random() < NO_BOARD_SHARE:
            room = self._room(rng, (SIDE_PX, SIDE_PX))
            if rng.random() < 0.6:
                draw_lookalike(room, rng, SIDE_PX / 2 * (1 + 1j), rng.uniform(110, 160), 1)
            return _exposed(cv2.resize(room, (VIEW_PX, VIEW_PX), interpolation=cv2.INTER_AREA), rng), targets
        scene = self._scenes[rng.integers(len(self._scenes))]
        picture, solid, plane = _cut_out(scene, rng)
        if aligning:
            view, plane = self._straightened(scene, picture, solid, plane, rng)
        else:
            view, plane = self._framed(picture, solid, plane, rng)
        _fill_targets(targets, scene, plane, aligning)
        return view, targets

    def _framed(self, picture: Array, solid: Array, plane: Plane, rng: Generator) -> tuple[Array, Plane]:
        """A whole picture, squeezed into a square. The board may be small in it, or overflow it."""
        width_px = np.ptp(plane.to_px([(-400, 0), (400, 0), (0, -400), (0, 400)]), axis=0).max()
        share = np.exp(pick(rng, rng.uniform(-1.5, -0.3), rng.uniform(-0.7, 0.1), rng.uniform(-0.3, 0.7)))
        aspect = np.exp(pick(rng, rng.normal(0, 0.15), rng.uniform(-0.55, 0.65), rng.uniform(0.25, 0.6)))
        height_px = np.ptp(plane.to_px([(-400, 0), (400, 0), (0, -400), (0, 400)])[:, 1])
        if height_px < 0.45 * width_px:
            aspect = pick(rng, aspect, rng.uniform(1.3, 4.5))
        span = np.array([width_px / share, max(width_px / share / aspect, 0.7 * height_px)])
        room = np.maximum(span - (width_px, height_px), 0) / 2 + 0.16 * np.array([width_px, height_px])
        turn = Plane(np.eye(3)).turned(
            pick(rng, rng.normal(0, 0.05), rng.normal(0, 0.25), rng.uniform(0, 7), weights=(15, 4, 1))
        )
        to_px = turn.matrix @ np.diag([*span / VIEW_PX, 1])
        to_px[:2, 2] = plane.to_px((0, 0)) + rng.uniform(-1, 1, 2) * room - to_px[:2, :2].sum(axis=1) * VIEW_PX / 2
        both = view_of(cv2.merge([picture, solid]), to_px)
        view = _blended(both[..., :3], self._room(rng, (VIEW_PX, VIEW_PX)), both[..., 3])
        plane = Plane(np.linalg.inv(to_px) @ plane.matrix)
        return _exposed(self._obstructed(view, plane, rng), rng), plane

    def _straightened(
        self, scene: BoardScene, picture: Array, solid: Array, plane: Plane, rng: Generator
    ) -> tuple[Array, Plane]:
        """The board as a guess at its plane would straighten it. The picture's edge may cross it."""
        height, width = solid.shape
        picture = _exposed(
            self._obstructed(_blended(picture, self._room(rng, (width, height)), solid), plane, rng), rng
        )
        if rng.random() < 0.45:
            cuts = np.maximum(rng.uniform(*pick(rng, (-0.2, 0.26), (0.05, 0.33), weights=(2, 1)), 4), 0)
            left, top, right, bottom = (cuts * ((width, height) * 2)).astype(int)
            picture[:top] = picture[height - bottom :] = picture[:, :left] = picture[:, width - right :] = 0
        angle = rightward(plane)
        if scene.fit.board.game is Game.CARROM:
            angle = round(angle / (np.pi / 2)) * np.pi / 2
        plane = plane.turned(angle)
        step = rng.normal(0, np.exp(rng.uniform(np.log(2), np.log(42))), 8)
        step[[3, 4, 5, 7]] *= 1 + 0.7 * np.sin(np.radians(scene.fit.camera.tilt_deg)) ** 8  # depth is hard to guess
        to_px = plane.nudged(step).matrix @ VIEW_TO_MM
        return view_of(picture, to_px), Plane(VIEW_TO_MM @ np.linalg.inv(to_px) @ plane.matrix)

    def _room(self, rng: Generator, size_px: tuple[int, int]) -> Array:
        if rng.random() < BARE_SHARE:
            return np.full((*size_px[::-1], 3), pick(rng, (255, 255, 255), white(rng), any_colour(rng)), np.uint8)
        room = self._rooms[rng.integers(ROOMS)]
        left, top = rng.integers(0, SIDE_PX // 3, 2)
        room = cv2.resize(cv2.flip(room, int(rng.integers(-1, 2)))[top:, left:], size_px)
        return cv2.transform(
            room, (np.eye(3)[rng.permutation(3)] if rng.random() < 0.3 else np.eye(3)) * rng.uniform(0.6, 1.2)
        )

    def _obstructed(self, picture: Array, plane: Plane, rng: Generator) -> Array:
        """Heads, shoulders and tubs between the camera and the board."""
        for _ in range(pick(rng, 0, 0, 0, 1, 2, 3)):
            way = rng.normal(0, 1, 2)
            middle = plane.to_px(way / np.linalg.norm(way) * rng.uniform(330, 480)).clip(-1e3, 1e3)
            size_px = np.ptp(plane.to_px([(-BOARD_MM, 0), (BOARD_MM, 0), (0, BOARD_MM)]), axis=0).max()
            mask = np.zeros(picture.shape[:2], np.uint8)
            cv2.ellipse(
                mask,
                (middle.tolist(), (rng.uniform(0.08, 0.45, 2) * size_px).tolist(), rng.uniform(0, 180)),
                (255,),
                -1,
            )
            cv2.copyTo(self._room(rng, picture.shape[1::-1]), mask, picture)
        return picture


def _cut_out(scene: BoardScene, rng: Generator) -> tuple[Array, Array, Plane]:
    """The picture, perhaps mirrored; which of it to keep, perhaps with some table; and its plane."""
    picture, solid, plane = scene.picture, scene.solid.copy(), plane_of(scene.fit.camera)
    if rng.random() < 0.5:
        corners_mm = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) * rng.uniform(340, 560, 2)
        corners_px = plane.turned(pick(rng, 0, rng.uniform(0, 7))).to_px(corners_mm).clip(-3e3, 3e3)
        cv2.fillConvexPoly(solid, corners_px.astype(np.int32), (255,))
    if rng.random() < 0.5:
        mirror = np.array([[-1, 0, solid.shape[1] - 1], [0, 1, 0], [0, 0, 1]])
        picture, solid, plane = cv2.flip(picture, 1), cv2.flip(solid, 1), Plane(mirror @ plane.matrix * (-1, 1, 1))
    return picture, solid, plane


def _blended(front: Array, back: Array, alpha: Array) -> Array:
    share = alpha * np.float32(1 / 255)
    return cv2.blendLinear(np.ascontiguousarray(front), back, share, 1 - share)


def _exposed(picture: Array, rng: Generator) -> Array:
    """Another white balance, saturation, exposure, focus and compression. Some are burnt out."""
    saturation = np.exp(rng.normal(0, 0.3)) * pick(rng, 1, rng.uniform(0, 0.5), weights=(9, 1))
    mix = (saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.035, (3, 3))) * np.exp(
        rng.normal(0, 0.05, (3, 1))
    )
    gain = pick(rng, rng.uniform(0.8, 1.15), rng.uniform(0.35, 1), rng.uniform(1.1, 1.5), weights=(3, 1, 1))
    picture = cv2.GaussianBlur(picture, (0, 0), pick(rng, 0.3, 0.3, rng.uniform(0.4, 1)))
    levels = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.25))
    picture = cv2.LUT(cv2.transform(picture, mix * gain), levels.astype(np.uint8))
    if rng.random() < 0.3:
        packed = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))))[1]
        picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return picture


def _fill_targets(targets: Array, scene: BoardScene, plane: Plane, aligning: bool) -> None:
    """`plane` leads from the board to the view: to its pixels when locating, and to its millimetres when aligning."""
    board, blocks, angle = scene.fit.board, BLOCKS_MM if aligning else BLOCKS_PX, rightward(plane)
    game, places_mm = board.game, plane.to_mm(blocks)
    far_mm = np.abs(places_mm).max(axis=-1) if game is Game.CARROM else np.linalg.norm(places_mm, axis=-1)
    targets[Target[game.name]] = far_mm < board.edge_mm
    near, upright_mm = far_mm < board.edge_mm + BEYOND_EDGE_MM, plane.turned(angle).to_mm(blocks)
    if aligning:
        standard_mm = resized(
            places_mm if game is Game.CARROM else upright_mm, game, sizes_of(board), sizes_of(STANDARD[game])
        )
        layers = np.dstack([near, standard_mm - BLOCKS_MM, normals_at(standard_mm, game)])
        targets[Target.ALIGN :] = layers.transpose(2, 0, 1) * near
    else:
        turn = np.full((*near.shape, 2), (np.cos(4 * angle), -np.sin(4 * angle))) * (game is Game.CARROM)
        targets[Target.LOCATE : Target.ALIGN] = np.dstack([near, upright_mm, turn]).transpose(2, 0, 1) * near
