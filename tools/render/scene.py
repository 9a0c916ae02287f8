"""A made-up board, its discs and its light."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.random import Generator

from referee.model.board import SHOOTING_LINE_MM, Board, CarromBoard, Colour, CrokinoleBoard, Game, Point
from tools.render import materials as m
from tools.render.looks import DiscLook, random_looks, random_peg
from tools.render.materials import Bgr, Material, Pattern, pick


class Outline(Enum):
    ROUND = auto()
    OCTAGON = auto()
    SQUARE = auto()


@dataclass(frozen=True)
class Body:
    """All of a board that the referee's model of it leaves out."""

    outline: Outline  # of the rail or frame
    rail_mm: float  # from the centre to the rail's inner face, where that is nearest
    rail_width_mm: float
    rail_height_mm: float  # above the surface
    ditch_depth_mm: float
    hole_depth_mm: float  # of pockets too
    surface: Material
    ditch: Material
    rail: Material
    hole: Material  # its floor, or what shows through a pocket
    table: Material
    lines: Bgr
    wear: float  # of the print, from 0 to 1
    polish: float  # how strongly the surface mirrors what stands on it
    peg: DiscLook
    corner_pockets: bool = False  # carrom's pockets are quarter circles cut from the corners


@dataclass(frozen=True)
class Lamp:
    toward: complex  # how far over the board a ray to it goes for each millimetre that it rises
    share: float  # of all the light
    softness: float  # its width as seen from the board, in radians


@dataclass(frozen=True)
class Scene:
    board: Board
    body: Body
    looks: dict[Colour, DiscLook]
    lamps: tuple[Lamp, ...]
    plain: bool
    held_out: bool
    seed: int  # for the details of the print and the light
    varied: bool = False  # it may have bolder prints, powder and stronger glare
    decoys: bool = False  # it may have print and objects that look like pieces, and people in the way


def random_scene(rng: Generator, game: Game, held_out: bool = False, plain: bool = False) -> Scene:
    """`held_out` styles have woods and prints that training never sees. `plain` ones are clean and evenly lit."""
    board = _crokinole_board(rng) if game is Game.CROKINOLE else _carrom_board(rng)
    surface = _surface(rng, game, held_out, plain)
    looks = random_looks(rng, board, surface.bgr, plain, held_out)
    body = _body(rng, board, surface, looks, plain)
    count = pick(rng, 1, 1, 2, 3)
    shares = rng.dirichlet(np.full(count, 3)) * rng.uniform(0.05, 0.35 if plain else 0.62)
    lamps = tuple(
        Lamp(complex(*rng.normal(0, pick(rng, 0.3, 0.6, 0.6 if plain else 1.1), 2)), float(share), softness)
        for share, softness in zip(shares, rng.uniform(0.2, 1, count) ** 2, strict=True)
    )
    return Scene(board, body, looks, lamps, plain, held_out, m.seed_from(rng))


def _ring(radius_mm: float, first_deg: float, count: int) -> tuple[Point, ...]:
    points = radius_mm * np.exp(1j * np.radians(first_deg + np.arange(count) * 360 / count))
    return tuple((point.real, point.imag) for point in points.tolist())


def _crokinole_board(rng: Generator) -> CrokinoleBoard:
    fifteen, ten = pick(rng, (101.6, 203.2), (rng.uniform(92, 116), rng.uniform(198, 226)))
    radius = pick(rng, 15.9, rng.uniform(12.5, 19.5))
    return CrokinoleBoard(
        rings_mm=(fifteen, ten, SHOOTING_LINE_MM),
        line_width_mm=pick(rng, 1.6, rng.uniform(1, 4.2)),
        edge_mm=pick(rng, 330, rng.uniform(316, 342)),
        hole_radius_mm=radius * pick(rng, 1.1, rng.uniform(1.06, 1.3)),
        pegs_mm=_ring(fifteen, pick(rng, 22.5, 0, weights=(5, 1)), 8),
        disc_radius_mm=radius,
        disc_height_mm=pick(rng, 10, rng.uniform(7, 11.5)),
    )


def _carrom_board(rng: Generator) -> CarromBoard:
    radius = pick(rng, rng.uniform(12.5, 17.5), rng.uniform(15, 24), weights=(3, 2))  # a small board has large coins
    pocket = max(pick(rng, 22.25, rng.uniform(22, 33)), radius * 1.3)
    inner, gap = pick(rng, (237.2, 31.8), (rng.uniform(198, 252), rng.uniform(27, 36)))
    return CarromBoard(
        pockets_mm=_ring((CarromBoard.edge_mm - pocket) * 2**0.5, 45, 4),
        pocket_radius_mm=pocket,
        base_lines_mm=(inner, inner + gap),
        base_half_length_mm=inner - 2.2,
        outer_circle_radius_mm=pick(rng, 85, rng.uniform(65, 105)),
        disc_radius_mm=radius,
        disc_height_mm=pick(rng, 8, rng.uniform(4, 9)),
        striker_radius_mm=pick(rng, radius * rng.uniform(1.17, 1.42), rng.uniform(radius * 1.3, 36), weights=(3, 2)),
    )


def _surface(rng: Generator, game: Game, held_out: bool, plain: bool) -> Material:
    yellow = m.hsv(rng, (45, 66), (0.35, 0.8), (0.6, 0.98))
    odds = (
        (6, 0, 0, 0, 0, 0)
        if plain
        else (6, 3, 1, 1.5, 0.7, 0.7)
        if game is Game.CROKINOLE
        else (9, 2, 0.6, 0.1, 1, 0.4)
    )
    woods = m.pale_wood(rng), m.brown_wood(rng), yellow
    navy = m.hsv(rng, pick(rng, (195, 230), (0, 360)), (0.4, 0.9), (0.28, 0.52))
    colour = pick(rng, *woods, navy, m.white(rng), m.any_paint(rng), weights=odds)
    if colour not in woods:
        return m.random_material(rng, colour, Pattern.MOTTLE, 0.07)
    contrast = 0.04 if plain else 0.17 if colour == woods[1] else 0.08
    return m.random_material(rng, colour, Pattern.BURL if held_out else Pattern.GRAIN, contrast)


def _body(rng: Generator, board: Board, surface: Material, looks: dict[Colour, DiscLook], plain: bool) -> Body:
    def finish(colour: Bgr, contrast: float = 0.14) -> Material:
        return m.random_material(rng, colour, pick(rng, Pattern.GRAIN, Pattern.MOTTLE), contrast)

    if isinstance(board, CrokinoleBoard):
        outline, rail_mm = pick(rng, Outline.ROUND, Outline.OCTAGON), board.edge_mm + rng.uniform(40, 58)
        rail_size = rng.uniform(6, 18), rng.uniform(0, 14)
        depths = pick(rng, rng.uniform(9, 20), rng.uniform(3, 9), weights=(6, 1)), rng.uniform(4, 8)
        ditch = finish(
            pick(rng, m.any_colour(rng), m.black(rng), m.near(rng, surface.bgr, 0.2), weights=(4, 1, 1)),
            pick(rng, 0.1, 0.1, 0.4),
        )
        rail = finish(pick(rng, ditch.bgr, m.brown_wood(rng), m.pale_wood(rng), m.black(rng)))
        disc = m.near(rng, looks[pick(rng, Colour.FIRST, Colour.SECOND)].bgr, 0.08)
        hole = finish(
            pick(rng, ditch.bgr, disc, m.near(rng, surface.bgr, 0.15), m.any_colour(rng)), pick(rng, 0.05, 0.1, 0.3)
        )
    else:
        outline, rail_mm = Outline.SQUARE, board.edge_mm
        rail_size, depths = (rng.uniform(30, 85), rng.uniform(14, 25)), (0.0, rng.uniform(15, 35))
        ditch = rail = finish(pick(rng, m.black, m.brown_wood, m.deep_paint, weights=(5, 2, 1))(rng), 0.25)
        net = pick(rng, m.black(rng), m.deep_paint(rng), m.any_colour(rng))
        hole = m.random_material(rng, net, pick(rng, Pattern.CLOTH, Pattern.MOTTLE), 0.5)
    if np.mean(surface.bgr) < 85:
        lines = pick(rng, m.white, m.pale_wood, m.red)(rng)
    else:
        lines = pick(rng, m.black, m.deep_paint, m.red, m.white, weights=(14, 2, 1, 0 if plain else 1))(rng)
    cloth = pick(rng, Pattern.GRAIN, Pattern.MOTTLE, Pattern.MOTTLE if plain else Pattern.CLOTH)
    table = m.random_material(rng, m.any_colour(rng), cloth, 0.1 if plain else 0.3)
    most_wear = 0.6 if isinstance(board, CrokinoleBoard) else 0.9
    wear = 0.0 if plain else pick(rng, 0, rng.uniform(0, most_wear), weights=(3, 2))
    polish, peg = pick(rng, 0, rng.uniform(0, 0.5)), random_peg(rng, surface.bgr)
    cut = not plain and rng.random() < 0.12
    return Body(outline, rail_mm, *rail_size, *depths, surface, ditch, rail, hole, table, lines, wear, polish, peg, cut)
