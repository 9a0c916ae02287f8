"""Whole photos of made-up boards, with the truth about them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from calibration.camera import Array
from calibration.fit import Fit
from referee.board import Game
from tools.render.arms import Arm, random_arm_look
from tools.render.cameras import random_camera
from tools.render.canvas import Canvas
from tools.render.clutter import draw_caption, draw_clutter
from tools.render.discs import Piece
from tools.render.film import develop
from tools.render.layouts import Laid, random_layout
from tools.render.materials import pick
from tools.render.scene import random_scene
from tools.render.stage import Stage
from vision.detection.found import Place


@dataclass(frozen=True)
class Still:
    picture: Array
    fit: Fit
    discs: list[Laid]
    shown: list[float]  # the share of each disc's face that is in view
    cover: Array  # 255 on arms and clutter


def random_still(
    seed: int,
    game: Game,
    tilt_deg: float,
    size_px: tuple[int, int] = (1280, 720),
    held_out: bool = False,
    plain: bool = False,
) -> Still:
    """A position as a player would photograph it."""
    rng = np.random.default_rng(seed)
    stage = Stage(random_scene(rng, game, held_out, plain), random_camera(rng, size_px, tilt_deg))
    discs = random_layout(rng, stage.scene, int(rng.integers(4, 19)), hole_odds=0.12)
    return photograph(stage, discs, rng, mess=0 if plain else 0.15)


def photograph(stage: Stage, discs: list[Laid], rng: Generator, mess: float) -> Still:
    """`mess`, from 0 to 1, is how likely arms, clutter, captions and moving discs are."""
    discs = [_moving(laid, rng) if rng.random() < mess * 0.03 else laid for laid in discs]
    arms = [_random_arm(rng, discs) for odds in (0.9, 0.6, 0.3) if rng.random() < mess * odds]
    canvas = stage.canvas([laid.piece for laid in discs], arms)
    for draw, odds in ((draw_clutter, 0.25), (draw_caption, 0.25)):
        if rng.random() < mess * odds:
            draw(canvas, rng)
    shown = [_shown(canvas, laid.piece) for laid in discs]
    return Still(develop(canvas.picture, rng), Fit(stage.scene.board, stage.camera), discs, shown, canvas.cover)


def _moving(laid: Laid, rng: Generator) -> Laid:
    x, y = rng.normal(0, 9, 2).tolist()
    return replace(laid, piece=replace(laid.piece, smear_mm=(x, y))) if laid.place is Place.SURFACE else laid


def _random_arm(rng: Generator, discs: list[Laid]) -> Arm:
    """One that reaches in from the edge: to touch a disc, to line one up, or over the board."""
    tip, lift = rng.uniform(0, 380) * np.exp(1j * rng.uniform(0, 7)), pick(rng, 8, rng.uniform(8, 110))
    at_a_disc = bool(discs) and rng.random() < 0.6
    blur_mm = pick(rng, 0, 0, rng.uniform(0, 12))
    if at_a_disc:
        tip, lift = complex(*pick(rng, *discs).piece.at_mm), rng.uniform(6, 18)
    bearing = np.angle(tip) + rng.normal(0, 0.6)
    tip += at_a_disc * rng.uniform(0, 30) * np.exp(1j * bearing)
    return Arm(random_arm_look(rng), (tip.real, tip.imag), float(np.degrees(bearing)), lift, rng.random(), blur_mm)


def _shown(canvas: Canvas, piece: Piece) -> float:
    spiral = np.sqrt(np.linspace(0, 0.75, 24)) * np.exp(2.4j * np.arange(24)) * piece.look.radius_mm
    places = np.round(canvas.to_px(complex(*piece.at_mm) + spiral, piece.top_mm)).astype(int)
    x, y = places[((places >= 0) & (places < canvas.camera.size_px)).all(axis=1)].T
    return float(np.sum((canvas.cover[y, x] == 0) & (canvas.heights_mm[y, x] < piece.top_mm + 4)) / len(spiral))
