"""How discs and pegs look."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from referee.model.board import Board, CarromBoard, Colour
from tools.render import materials as m
from tools.render.materials import Bgr, Material, Pattern, pick

PLAIN_DIFFERENCE = 70  # between two colours that nobody would confuse, in 8-bit BGR


@dataclass(frozen=True)
class DiscLook:
    """A disc, or with other proportions a peg."""

    material: Material
    radius_mm: float
    height_mm: float
    rounding_mm: float  # of its rims
    gloss: float
    dish: float = 0.0  # the face's slope at its rim: positive is domed, negative hollow
    grooves: float = 0.0  # how many are turned into the face
    groove_depth: float = 0.0
    bands: tuple[tuple[float, Bgr], ...] = ()  # the colour within each share of the radius, widest first
    motif: Bgr | None = None  # the colour of a design on the face
    wall_shade: float = 1.0  # end grain takes more stain, and a pale board lights the wall
    sheen: float = 0.0  # how far a bright room whitens the face, seen from low down
    glow: float = 0.0  # how much light goes through it, which fills its shadow and flattens its shading
    opacity: float = 1.0  # the print shows through a clear striker
    mirrored: tuple[float, Bgr] = (0.0, (255, 255, 255))  # the share of the face's colour that is a lamp's, and that

    @property
    def bgr(self) -> Bgr:
        return self.material.bgr


def random_looks(rng: Generator, board: Board, surface: Bgr, plain: bool, held_out: bool) -> dict[Colour, DiscLook]:
    """The sets of one game: they share a shape, and differ in colour."""
    carrom = isinstance(board, CarromBoard)
    turned = rng.random() < (0.7 if carrom else 0.15)
    shape = DiscLook(
        m.random_material(
            rng, surface, Pattern.BURL if held_out else Pattern.GRAIN, 0.11 if plain else pick(rng, 0.1, 0.1, 0.22)
        ),
        board.disc_radius_mm,
        board.disc_height_mm,
        rounding_mm=min(pick(rng, rng.uniform(0.3, 3), rng.uniform(2, 4.6)), board.disc_height_mm * 0.45),
        gloss=rng.uniform(0, 1) ** 2,
        dish=pick(rng, 0, rng.uniform(-0.35, 0.35)),
        grooves=rng.uniform(0.8, 4) * turned,
        groove_depth=rng.uniform(0.15, 0.9) * turned,
        wall_shade=rng.uniform(0.7, 1.3),
    )
    colours = _carrom_colours(rng, surface) if carrom else _crokinole_colours(rng, surface)
    while not _distinct([*colours.values(), *[surface] * plain], PLAIN_DIFFERENCE if plain else PLAIN_DIFFERENCE * 0.6):
        colours = _carrom_colours(rng, surface) if carrom else _crokinole_colours(rng, surface)
    looks = {name: replace(shape, material=replace(shape.material, bgr=colour)) for name, colour in colours.items()}
    if isinstance(board, CarromBoard):
        looks[Colour.STRIKER] = _striker(rng, looks[Colour.STRIKER], board.striker_radius_mm)
    elif not plain and rng.random() < 0.15:  # a sticker, a stamp or a worn patch in the middle
        share = rng.uniform(0.15, 0.75)
        looks = {name: replace(it, bands=((share, m.near(rng, it.bgr, 0.35)),)) for name, it in looks.items()}
    return looks


def random_peg(rng: Generator, surface: Bgr) -> DiscLook:
    colour = pick(rng, m.black(rng), m.brown_wood(rng), m.near(rng, surface, 0.15), m.white(rng), m.any_colour(rng))
    radius = pick(rng, rng.uniform(1.5, 3), rng.uniform(3, 6), rng.uniform(4, 7.5))
    cap = pick(rng, (), ((rng.uniform(0.6, 1), pick(rng, m.white, m.pale_wood)(rng)),))  # a screw's head
    material = m.random_material(rng, colour, Pattern.MOTTLE, 0.1)
    return DiscLook(material, radius, rng.uniform(12, 28), radius * rng.uniform(0.1, 0.6), rng.random(), bands=cap)


def _natural(rng: Generator, surface: Bgr) -> Bgr:
    return pick(rng, m.pale_wood(rng), m.near(rng, surface, 0.14))


def _crokinole_colours(rng: Generator, surface: Bgr) -> dict[Colour, Bgr]:
    light = pick(rng, _natural(rng, surface), m.white(rng), m.red(rng), m.any_paint(rng), weights=(4, 1.5, 1.5, 2))
    dark = pick(rng, m.black, m.deep_paint, m.brown_wood, m.red, m.any_paint, weights=(5, 2, 1, 1, 1))(rng)
    return {Colour.FIRST: light, Colour.SECOND: dark, Colour.THIRD: m.any_paint(rng)}


def _carrom_colours(rng: Generator, surface: Bgr) -> dict[Colour, Bgr]:
    brown = m.hsv(rng, (15, 35), (0.25, 0.6), (0.5, 0.75))
    return {
        Colour.WHITE: pick(rng, _natural(rng, surface), m.white(rng), brown, weights=(2, 1.5, 1)),
        Colour.BLACK: pick(rng, m.black(rng), m.hsv(rng, (200, 390), (0.05, 0.35), (0.15, 0.35))),
        Colour.QUEEN: pick(rng, m.red(rng), m.hsv(rng, (-40, 0), (0.4, 0.9), (0.3, 0.85))),
        Colour.STRIKER: pick(rng, m.white(rng), m.any_paint(rng), m.any_colour(rng), m.near(rng, surface, 0.2)),
    }


def _striker(rng: Generator, look: DiscLook, radius_mm: float) -> DiscLook:
    shares = sorted(rng.uniform(0.15, 0.9, pick(rng, 0, 0, 1, 2, 3)), reverse=True)
    return replace(
        look,
        material=replace(look.material, contrast=0.02),
        radius_mm=radius_mm,
        grooves=pick(rng, 0, 0, 1),
        bands=tuple((share, pick(rng, look.bgr, m.any_colour(rng))) for share in shares),
        motif=pick(rng, None, m.any_colour(rng)),
    )


def _distinct(colours: list[Bgr], least: float) -> bool:
    gaps = np.linalg.norm(np.array(colours)[:, None] - np.array(colours), axis=-1)
    return bool((gaps + np.eye(len(colours)) * least >= least).all())
