"""Tables that are hard to read, each for one known cause, and clean ones to compare them with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from random import Random

import cv2
import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from referee.analysis.physics.vectors import point
from referee.model.board import CarromBoard, Colour, Game, Point
from tools.render import materials
from tools.render.canvas import Canvas
from tools.render.discs import Piece, draw_piece
from tools.render.looks import DiscLook, random_looks
from tools.render.materials import Bgr
from tools.render.scene import Scene, random_scene
from tools.simulator.film import Clip, Film, View
from tools.simulator.painter import Painter
from tools.simulator.players import Script
from tools.simulator.scenery import Style, camera_for, with_pale_pieces
from tools.simulator.sensor import Sensor
from vision.sources.frames import PictureFrame

TILTS_DEG = (0, 45)
MARK_HEIGHT_MM = 0.6  # a sticker, or a blot of paint


class Trouble(StrEnum):
    NONE = "clean"
    GLARE = "glare"
    MARKS = "marks"
    PALE = "pale"  # the lighter set has nearly the colour of the surface
    SWAPPED = "swapped"  # carrom's white coins are no lighter than its black ones


@dataclass(frozen=True)
class Reflection:
    """A lamp, mirrored in the varnish."""

    at_mm: complex
    radius_mm: float
    levels: float  # added at its middle, before the camera clips them


class TroubledFilm(Film):
    """A film of a board that is plain but for one trouble. Its seed draws the trouble's place and strength."""

    def __init__(self, clip: Clip, trouble: Trouble) -> None:
        super().__init__(clip)
        rng = np.random.default_rng([clip.script.seed, 26])
        self.reflections = [_reflection(rng, self.scene)] if trouble is Trouble.GLARE else []
        self.marks = _marks(rng, self.scene) if trouble is Trouble.MARKS else []
        if trouble is Trouble.PALE:
            self.scene = _with_pale_side(self.scene, rng)
        if trouble is Trouble.SWAPPED:
            self.scene = _with_swapped_lightness(self.scene, rng)
        self.repaint()

    def repaint(self) -> None:
        """Take up a change to the scene, the marks or the reflections."""
        self._painter = lru_cache(2)(lambda camera: Painter(self.scene, camera, self._spoil))
        self._picture.cache_clear()

    def move_camera(self) -> None:
        """Film from another side, and another height."""
        clip = replace(self.clip, tilt_deg=self._rng.uniform(*TILTS_DEG))
        self.views = [View(0.0, camera_for(self._rng, self.scene, clip.style, clip.size_px, clip.tilt_deg, None))]

    def change_pieces(self) -> None:
        """Play with another set of the same size, under other lamps."""
        scene = self.scene
        looks = random_looks(self._rng, scene.board, scene.body.surface.bgr, scene.plain, scene.held_out)
        self.scene = replace(scene, looks=looks, lamps=random_scene(self._rng, scene.board.game).lamps)
        self.repaint()

    def still(self, pieces: Sequence[tuple[Colour, Point, float]]) -> PictureFrame:
        """A frame of pieces that lie where they are told. Each has a kind, a place and its height off the surface."""
        clip, resting = self.clip, [Piece(self.scene.looks[kind], at_mm, lift_mm) for kind, at_mm, lift_mm in pieces]
        picture: Array = self._painter(self.views[0].camera).picture(resting, ())
        sensor = Sensor(clip.size_px, clip.noise, 0.0, np.random.default_rng(len(pieces)))
        jpeg = cv2.imencode(".jpg", sensor.expose(0.0, picture), (cv2.IMWRITE_JPEG_QUALITY, 80))[1]
        return PictureFrame(0.0, np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)))

    def _spoil(self, canvas: Canvas) -> None:
        for mark in self.marks:
            draw_piece(canvas, self.scene, mark)
        for each in self.reflections:
            radii = np.minimum(np.abs(canvas.ground_mm - each.at_mm) / each.radius_mm, 4)
            levels = (each.levels * np.exp(-(radii**3))).astype(np.float32)
            canvas.glare[:] += levels
            canvas.picture[:] = cv2.add(canvas.picture, cv2.merge([cv2.convertScaleAbs(levels)] * 3))


def troubled_film(game: Game, trouble: Trouble, seed: int, style: Style = Style.PLAIN) -> TroubledFilm:
    """Six shots of crokinole or five of carrom, from above or from a tripod."""
    rng = Random(f"table {seed}")
    if game is Game.CROKINOLE:
        script = Script("nca", seed, rounds=1, discs=3, habits="quick", any_surface=True)
    else:
        script = Script("traditional", seed, "any " * 5, habits="quick", any_surface=True)
    clip = Clip(
        script,
        style,
        (960, 720),
        rate=rng.choice((24, 25, 30)),
        tilt_deg=rng.uniform(*TILTS_DEG),
        noise=rng.uniform(1, 3),
    )
    return TroubledFilm(clip, trouble)


def _reflection(rng: Generator, scene: Scene) -> Reflection:
    """Half of them lie over the middle. All are strong enough to wash the surface's colour out."""
    at_mm = complex(*rng.normal(0, 15, 2)) if rng.random() < 0.5 else complex(*rng.uniform(-170, 170, 2))
    return Reflection(at_mm, rng.uniform(45, 120), (255 - min(scene.body.surface.bgr)) * rng.uniform(1, 2))


def _marks(rng: Generator, scene: Scene) -> list[Piece]:
    """One or two flat, round blots of about a disc's size, and of about the colour of a set."""
    marks = []
    for quarter in rng.permutation(4)[: rng.integers(1, 3)].tolist():
        like = min(scene.looks.values(), key=lambda look: sum(look.bgr))
        look = replace(
            _painted(like, materials.near(rng, like.bgr, 0.2)),
            radius_mm=scene.board.disc_radius_mm * rng.uniform(0.9, 1.1),
            height_mm=MARK_HEIGHT_MM,
            rounding_mm=MARK_HEIGHT_MM / 3,
        )
        at_mm = rng.uniform(130, 200) * np.exp(0.5j * np.pi * (quarter + rng.uniform(0.1, 0.9)))
        marks.append(Piece(look, point(complex(at_mm))))
    return marks


def _with_pale_side(scene: Scene, rng: Generator) -> Scene:
    """Only the two sides must stay apart, so the third set and the striker can't veto the pale colour."""
    others: tuple[Colour, ...] = Colour.THIRD, Colour.STRIKER
    sides: dict[Colour, DiscLook] = {kind: look for kind, look in scene.looks.items() if kind not in others}
    return replace(scene, looks=scene.looks | with_pale_pieces(replace(scene, looks=sides), rng).looks)


def _with_swapped_lightness(scene: Scene, rng: Generator) -> Scene:
    """White is a brown wood, and black has faded to a grey or a blue that is lighter."""
    assert isinstance(scene.board, CarromBoard)
    white = materials.hsv(rng, (15, 35), (0.45, 0.7), (0.35, 0.5))
    black = materials.hsv(rng, (190, 260), (0.1, 0.35), (0.45, 0.6))
    looks = {Colour.WHITE: white, Colour.BLACK: black}
    return replace(scene, looks=scene.looks | {kind: _painted(scene.looks[kind], bgr) for kind, bgr in looks.items()})


def _painted(look: DiscLook, bgr: Bgr) -> DiscLook:
    return replace(look, material=replace(look.material, bgr=bgr))
