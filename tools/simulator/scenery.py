"""The boards and cameras that clips are filmed with."""

from dataclasses import replace
from enum import StrEnum
from math import dist

import numpy as np
from numpy.random import Generator

from calibration.camera import Camera
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Game
from tools.render.cameras import aim_camera, random_camera
from tools.render.looks import DiscLook
from tools.render.materials import Bgr, Material, Pattern, bgr
from tools.render.scene import Body, Lamp, Outline, Scene, random_scene
from tools.simulator.table import DITCH_DEPTH_MM, DITCH_MM, HOLE_DEPTH_MM, POCKET_DEPTH_MM

LEAST_APART = 40  # between the colours of two sets, in 8-bit BGR
CLUB_DISTANCE_MM = 1200.0
CLUB_PRINTS = {Game.CROKINOLE: 18, Game.CARROM: 352}  # seeds of prints that have no made-up lettering
CLUB_COLOURS: dict[Colour, Bgr] = {
    Colour.FIRST: (38, 36, 185),
    Colour.SECOND: (34, 30, 30),
    Colour.THIRD: (175, 95, 35),
    Colour.WHITE: (215, 238, 248),
    Colour.BLACK: (34, 30, 30),
    Colour.QUEEN: (45, 30, 190),
    Colour.STRIKER: (215, 160, 60),
}


class Style(StrEnum):
    CLUB = "club"  # one tournament board, square to the camera
    PLAIN = "plain"  # any board, in even light, with clear print and easy colours
    VARIED = "varied"
    HELD_OUT = "held-out"  # varied, in woods and prints that the disc model is not trained on


def scene_for(rng: Generator, game: Game, style: Style) -> Scene:
    if style is Style.CLUB:
        return _playable(_club_scene(game))
    return _playable(random_scene(rng, game, held_out=style is Style.HELD_OUT, plain=style is Style.PLAIN))


def with_pale_pieces(scene: Scene, rng: Generator) -> Scene:
    """The scene with its lighter set a shade or two from the surface's colour, as boxwood is on plywood."""
    colour = Colour.WHITE if isinstance(scene.board, CarromBoard) else Colour.FIRST
    shade = rng.choice((rng.uniform(1.03, 1.15), rng.uniform(0.85, 0.95))) * np.array([rng.uniform(0.8, 1.05), 1, 1])
    look = scene.looks[colour]
    material = replace(look.material, bgr=bgr(shade * scene.body.surface.bgr))
    if min(dist(material.bgr, other.bgr) for name, other in scene.looks.items() if name is not colour) < LEAST_APART:
        return scene
    return replace(scene, looks=scene.looks | {colour: replace(look, material=material, glow=rng.uniform(0, 0.7))})


def camera_for(
    rng: Generator, scene: Scene, style: Style, size_px: tuple[int, int], tilt_deg: float, distance_mm: float | None
) -> Camera:
    """A camera that has the whole surface in its picture."""
    if style is Style.CLUB:
        bearing_deg = 90 * rng.integers(4) + rng.uniform(-3, 3)
        camera = aim_camera(size_px, tilt_deg, bearing_deg, distance_mm or CLUB_DISTANCE_MM, focal_px=2 * size_px[1])
    else:
        camera = random_camera(rng, size_px, tilt_deg, distance_mm)
    reach_mm = scene.body.rail_mm + 15
    outline = reach_mm * np.exp(2j * np.pi * np.arange(16) / 16)
    if isinstance(scene.board, CarromBoard):
        outline = reach_mm * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
    overflow = np.abs(2 * camera.to_px(np.column_stack([outline.real, outline.imag])) / size_px - 1).max()
    return replace(camera, focal_px=float(camera.focal_px / max(1, overflow)))


def _club_scene(game: Game) -> Scene:
    def wood(colour: Bgr, contrast: float = 0.08) -> Material:
        return Material(colour, Pattern.GRAIN, contrast, seed=3)

    board = CrokinoleBoard() if game is Game.CROKINOLE else CarromBoard()
    disc = DiscLook(wood((0, 0, 0)), board.disc_radius_mm, board.disc_height_mm, rounding_mm=2.5, gloss=0.3, dish=-0.15)
    looks = {colour: replace(disc, material=wood(paint, 0.03)) for colour, paint in CLUB_COLOURS.items()}
    looks[Colour.STRIKER] = replace(looks[Colour.STRIKER], radius_mm=CarromBoard.striker_radius_mm)
    round_ = game is Game.CROKINOLE
    body = Body(
        outline=Outline.ROUND if round_ else Outline.SQUARE,
        rail_mm=board.edge_mm + 48 * round_,
        rail_width_mm=14 if round_ else 60,
        rail_height_mm=10 if round_ else 20,
        ditch_depth_mm=0,
        hole_depth_mm=0,
        surface=wood((150, 196, 228), 0.025),
        ditch=wood((52, 78, 122)),
        rail=wood((30, 44, 74)),
        hole=wood((95, 135, 175) if round_ else (40, 44, 36)),
        table=Material((72, 84, 58), Pattern.MOTTLE, 0.03, seed=1),
        lines=(30, 30, 34),
        wear=0,
        polish=0,
        peg=DiscLook(wood((45, 50, 60)), radius_mm=4.5, height_mm=18, rounding_mm=1.5, gloss=0.5),
    )
    return Scene(board, body, looks, (Lamp(0.3 - 0.4j, 0.3, 0.4),), plain=True, held_out=False, seed=CLUB_PRINTS[game])


def _playable(scene: Scene) -> Scene:
    """The scene with the depths that the table uses, and with base lines that its striker can touch at once."""
    board, body = scene.board, scene.body
    if isinstance(board, CarromBoard):
        inner_mm, outer_mm = board.base_lines_mm
        lines_mm = inner_mm, min(outer_mm, inner_mm + 2 * board.striker_radius_mm - 8)
        board, body = replace(board, base_lines_mm=lines_mm), replace(body, hole_depth_mm=POCKET_DEPTH_MM)
    else:
        rail_mm = max(body.rail_mm, board.edge_mm + DITCH_MM + board.disc_radius_mm)
        body = replace(body, rail_mm=rail_mm, ditch_depth_mm=DITCH_DEPTH_MM, hole_depth_mm=HOLE_DEPTH_MM)
    return replace(scene, board=board, body=body)
