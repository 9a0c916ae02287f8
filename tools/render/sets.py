"""Sets of pieces as they are really sold and used: unusual colours, unequal coins, and faces that mirror the room."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from referee.model.board import CarromBoard, Colour
from tools.render import materials as m
from tools.render.layouts import Laid
from tools.render.looks import DiscLook
from tools.render.materials import Bgr, pick
from tools.render.scene import Scene


def other_sets(scene: Scene, rng: Generator) -> Scene:
    """The same board with pieces of the same size, which may have other colours and finishes."""
    looks = _carrom_sets(scene, rng) if isinstance(scene.board, CarromBoard) else _crokinole_sets(scene, rng)
    if rng.random() < 0.3:  # the ridges of a turned face lose their paint, or hold powder
        shares = np.sort(rng.uniform(0.1, 1, 2 * rng.integers(1, 4)))[::-1].tolist()
        ridge, strength = pick(rng, m.white, m.pale_wood, m.black, weights=(3, 2, 1))(rng), rng.uniform(0.08, 0.45)
        for colour, look in looks.items():
            if colour is not Colour.STRIKER:
                rings = (_mixed(look.bgr, ridge, strength), look.bgr) * len(shares)
                looks[colour] = replace(look, bands=tuple(zip(shares, rings, strict=False)))
    return replace(scene, looks=looks)


def in_use(layout: Sequence[Laid], scene: Scene, tilt_deg: float, rng: Generator) -> list[Laid]:
    """The same pieces, each with its own shade and dirt, and its own share of a lamp that the faces mirror.

    From low down the mirrored light can drown a face's colour, and only the wall still shows it.
    """
    spread, dirt = rng.uniform(0, 0.16), pick(rng, 0, 0, 0, rng.random())
    most = np.interp(tilt_deg, (20, 60), (0.5, 0.97))
    mirror = pick(rng, 0, rng.uniform(0.1, 1), rng.uniform(0.7, 1), weights=(5, 3, 2)) * most
    lamp = pick(rng, m.near(rng, m.white(rng), 0.15), _mixed(scene.body.surface.bgr, m.white(rng), rng.random()))
    brightest, reach_mm = complex(*rng.uniform(-250, 250, 2)), pick(rng, rng.uniform(120, 400), 2000)
    used = []
    for laid in layout:
        look = laid.piece.look
        look = _painted(look, np.multiply(look.bgr, np.exp(rng.normal(0, spread) + rng.normal(0, spread / 4, 3))))
        if rng.random() < dirt and not look.motif:
            look = replace(look, motif=_mixed(look.bgr, pick(rng, m.white, m.any_colour)(rng), rng.uniform(0.1, 0.55)))
        share = mirror * rng.uniform(0.7, 1) * np.exp(-((abs(complex(*laid.piece.at_mm) - brightest) / reach_mm) ** 2))
        look = replace(look, mirrored=(float(share), lamp), sheen=look.sheen * (not mirror))
        used.append(replace(laid, piece=replace(laid.piece, look=look)))
    return used


def _carrom_sets(scene: Scene, rng: Generator) -> dict[Colour, DiscLook]:
    looks = dict(scene.looks)
    white, black, queen, striker = (looks[each] for each in (Colour.WHITE, Colour.BLACK, Colour.QUEEN, Colour.STRIKER))
    plastic = m.hsv(rng, (25, 64), (0, pick(rng, 0.1, 0.55)), (0.88, 1))
    stained = m.hsv(rng, (10, 34), (0.35, 0.85), (0.33, 0.85))
    grey = m.hsv(rng, pick(rng, (15, 50), (200, 390)), (0, 0.4), (0.18, 0.55))
    brown = m.hsv(rng, (8, 42), (0.5, 0.9), (0.25, 0.7))
    pairs = (stained, m.black(rng)), (plastic, m.black(rng)), (plastic, grey), (plastic, brown)
    light, dark = pick(rng, (white.bgr, black.bgr), *pairs, (plastic, m.deep_paint(rng)), weights=(9, 4, 2, 2, 2, 0.5))
    white, black = _painted(white, light), _painted(black, dark)
    if light is plastic:
        white = replace(white, glow=rng.random())
    if rng.random() < 0.4:
        queen = _painted(queen, m.hsv(rng, (-50, 10), (0.35, 0.95), (0.3, 1)))
    if rng.random() < 0.4:
        striker = replace(striker, radius_mm=scene.board.disc_radius_mm * rng.uniform(1.1, 1.35))
    if rng.random() < 0.3:
        striker = _painted(striker, m.any_colour(rng))
    return {Colour.WHITE: white, Colour.BLACK: black, Colour.QUEEN: queen, Colour.STRIKER: striker}


def _crokinole_sets(scene: Scene, rng: Generator) -> dict[Colour, DiscLook]:
    """Some are two dark paints, or two pale ones, that differ in little but hue."""
    pairs = (m.black, m.deep_paint), (m.black, m.red), (m.white, m.pale_wood), (m.any_paint, m.any_paint)
    first, second = (paint(rng) for paint in pick(rng, *pairs))
    looks = dict(scene.looks)
    if rng.random() < 0.3 and np.linalg.norm(np.subtract(first, second)) > 45:
        looks[Colour.FIRST] = _painted(looks[Colour.FIRST], first)
        looks[Colour.SECOND] = _painted(looks[Colour.SECOND], second)
    return looks


def _painted(look: DiscLook, colour: ArrayLike) -> DiscLook:
    return replace(look, material=replace(look.material, bgr=m.bgr(colour)))


def _mixed(colour: Bgr, other: Bgr, share: float) -> Bgr:
    return m.bgr(np.multiply(colour, 1 - share) + np.multiply(other, share))
