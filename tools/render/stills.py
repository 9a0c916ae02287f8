"""Whole photos of made-up boards, with the truth about them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from calibration.arrays import Array
from calibration.fit import Fit
from referee.model.board import Game
from tools.render.arms import Arm, random_arm_look
from tools.render.cameras import random_camera
from tools.render.canvas import Canvas
from tools.render.clutter import draw_body, draw_caption, draw_clutter, draw_powder, draw_vessel
from tools.render.decoys import draw_decoys
from tools.render.discs import Piece
from tools.render.film import develop
from tools.render.layouts import Laid, random_layout
from tools.render.materials import pick
from tools.render.scene import random_scene
from tools.render.stage import Stage
from tools.render.variety import varied, varied_arm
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
    worn: bool = False,
) -> Still:
    """A position as a player would photograph it. A `worn` board is one from further outside the showroom."""
    rng = np.random.default_rng(seed)
    scene = random_scene(rng, game, held_out, plain)
    stage = Stage(varied(scene, rng) if worn else scene, random_camera(rng, size_px, tilt_deg))
    discs = random_layout(rng, stage.scene, int(rng.integers(4, 19)), hole_odds=0.12)
    return photograph(stage, discs, rng, mess=0 if plain else 0.15)


def photograph(stage: Stage, discs: list[Laid], rng: Generator, mess: float) -> Still:
    """`mess`, from 0 to 1, is how likely arms, clutter, captions and moving discs are."""
    still = undeveloped(stage, discs, rng, mess)
    return replace(still, picture=develop(still.picture, rng, harsh=stage.scene.varied))


def undeveloped(stage: Stage, discs: list[Laid], rng: Generator, mess: float) -> Still:
    """As `photograph`, through a perfect camera."""
    discs = [_moving(laid, rng) if rng.random() < mess * 0.03 else laid for laid in discs]
    arms = [_random_arm(rng, discs) for odds in (0.9, 0.6, 0.3) if rng.random() < mess * odds]
    if stage.scene.varied:
        arms = [varied_arm(arm, rng) for arm in arms]
    canvas = stage.canvas([laid.piece for laid in discs], arms)
    for _ in range(rng.integers(2, 9) if stage.scene.varied and rng.random() < mess * 0.5 else 0):
        draw_powder(canvas, rng, complex(*rng.uniform(-300, 300, 2)), rng.uniform(14, 38), rng.uniform(0.15, 0.65))
    for draw, odds in ((draw_clutter, 0.25), (draw_caption, 0.25)):
        if rng.random() < mess * odds:
            draw(canvas, rng)
    for _ in range(rng.binomial(3, mess * 0.3) if stage.scene.varied else 0):
        draw_vessel(canvas, rng)
    if stage.scene.decoys:
        draw_decoys(canvas, rng, stage.scene.board.edge_mm)
        for _ in range(rng.binomial(2, mess * 0.2)):
            draw_body(canvas, rng)
    shown = [_shown(canvas, laid.piece) for laid in discs]
    return Still(canvas.picture, Fit(stage.scene.board, stage.camera), discs, shown, canvas.cover)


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
