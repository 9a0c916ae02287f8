"""Takes a scene further from the showroom: faint lines, boards of one colour, pale coins, odd frames."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from calibration.plane import directions
from referee.model.board import Colour, CrokinoleBoard
from tools.render import materials as m
from tools.render.arms import Arm
from tools.render.materials import Bgr, Material, Pattern, pick
from tools.render.scene import Lamp, Outline, Scene


def varied(scene: Scene, rng: Generator) -> Scene:
    scene = _crokinole(scene, rng) if isinstance(scene.board, CrokinoleBoard) else _carrom(scene, rng)
    body = scene.body
    if rng.random() < 0.22:  # made all of one stuff, so that only the print and the shadows tell its parts
        colour = pick(rng, body.surface.bgr, m.white(rng)) if np.mean(body.lines) < 128 else body.surface.bgr
        surface, rail, ditch, hole, table = (_painted(body.surface, m.near(rng, colour, 0.03)) for _ in range(5))
        body = replace(body, surface=surface, rail=rail, ditch=ditch, hole=hole, table=pick(rng, table, body.table))
    elif rng.random() < 0.35:  # fine lines fade evenly into the surface, and may vanish
        left = pick(rng, 0, rng.uniform(0.05, 0.5), rng.uniform(0.2, 0.7))
        body = replace(body, lines=m.bgr(np.multiply(body.lines, left) + np.multiply(body.surface.bgr, 1 - left)))
    lamps, sheen = scene.lamps, pick(rng, 0, 0, rng.uniform(0, 0.9))
    if rng.random() < 0.22:  # a flash, or a lamp right over the board, leaves next to no shadows
        lamps = (Lamp(complex(*rng.normal(0, 0.08, 2)), rng.uniform(0.6, 0.92), 0.1),)
    looks = {colour: replace(look, sheen=sheen) for colour, look in scene.looks.items()}
    return replace(scene, body=body, looks=looks, lamps=lamps, varied=True)


def varied_arm(arm: Arm, rng: Generator) -> Arm:
    """It may make a fist, and wear a watch."""
    look = replace(arm.look, watch=pick(rng, None, None, None, m.black(rng), m.any_colour(rng)))
    if rng.random() < 0.35:
        x, y = np.array(arm.tip_mm) - 45 * directions(np.radians(arm.bearing_deg))
        return replace(arm, look=look, tip_mm=(x, y), curl=1, clench=rng.uniform(0.7, 1))
    return replace(arm, look=look)


def _painted(material: Material, colour: Bgr) -> Material:
    return replace(material, bgr=colour)


def _crokinole(scene: Scene, rng: Generator) -> Scene:
    """Nearly half become tournament boards: round, pale and plain, with a tall rail and stout pegs."""
    body = scene.body
    if rng.random() > 0.45:
        return replace(scene, body=replace(body, rail_width_mm=pick(rng, body.rail_width_mm, rng.uniform(8, 35))))
    maple = m.hsv(rng, (28, 62), (0.15, 0.65), (0.7, 1))
    rail = pick(rng, m.near(rng, maple, 0.12), m.brown_wood(rng), m.deep_paint(rng), m.black(rng), weights=(5, 2, 1, 1))
    ditch = pick(rng, m.near(rng, maple, 0.15), rail, m.hsv(rng, (-40, 30), (0.2, 0.7), (0.25, 0.6)), body.ditch.bgr)
    rubber = replace(
        body.peg, material=_painted(body.peg.material, m.black(rng)), radius_mm=rng.uniform(3.5, 6), bands=()
    )
    body = replace(
        body,
        outline=Outline.ROUND,
        surface=m.random_material(rng, maple, Pattern.BURL if scene.held_out else Pattern.GRAIN, 0.04),
        rail=_painted(body.rail, rail),
        ditch=_painted(body.ditch, ditch),
        hole=_painted(body.hole, pick(rng, ditch, m.near(rng, maple, 0.15), body.hole.bgr)),
        rail_height_mm=rng.uniform(4, 24),
        lines=m.black(rng),
        wear=0.0,
        peg=pick(rng, rubber, rubber, body.peg),
    )
    board = replace(
        CrokinoleBoard(),
        line_width_mm=rng.uniform(1, 2),
        edge_mm=min(rng.normal(330, 3), body.rail_mm - 36),
    )
    shape = {"radius_mm": board.disc_radius_mm, "height_mm": board.disc_height_mm}
    looks = {colour: replace(look, **shape) for colour, look in scene.looks.items()}  # type: ignore[arg-type]
    return replace(scene, board=board, body=body, looks=looks)


def _carrom(scene: Scene, rng: Generator) -> Scene:
    body, looks = scene.body, dict(scene.looks)
    surface = body.surface.bgr
    frame = pick(rng, body.rail.bgr, m.near(rng, surface, 0.2), m.any_colour(rng), weights=(7, 1, 1))
    body = replace(
        body,
        rail=_painted(body.rail, frame),
        rail_width_mm=pick(rng, body.rail_width_mm, rng.uniform(15, 100)),
        hole=pick(rng, body.hole, replace(body.hole, bgr=m.black(rng), contrast=0.1), weights=(2, 1)),
        wear=pick(rng, body.wear, rng.uniform(0.7, 1), weights=(9, 1)),
    )
    if rng.random() < 0.55:  # boxwood or yellowed plastic, on plywood of much the same colour
        yellowed = m.bgr(np.multiply(m.near(rng, surface, 0.06), (rng.uniform(0.7, 1), rng.uniform(1, 1.1), 1)))
        pale = pick(rng, m.near(rng, surface, 0.07), yellowed, m.hsv(rng, (35, 58), (0.3, 0.75), (0.7, 0.98)))
        white = _painted(looks[Colour.WHITE].material, m.bgr(np.multiply(pale, rng.uniform(1, 1.14))))
        looks[Colour.WHITE] = replace(looks[Colour.WHITE], material=white, glow=pick(rng, 0, rng.uniform(0.4, 1)))
    if rng.random() < 0.2:
        looks[Colour.STRIKER] = replace(looks[Colour.STRIKER], glow=rng.uniform(0, 0.7), opacity=rng.uniform(0.6, 0.95))
    return replace(scene, body=body, looks=looks)
