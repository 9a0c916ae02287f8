"""Where the discs lie in a still: scattered, touching, and in all the places that make them hard to see."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from referee.model.board import CarromBoard, Colour, CrokinoleBoard
from referee.text.colours import CROKINOLE_COLOURS
from tools.render.discs import Piece
from tools.render.materials import near, pick, seed_from
from tools.render.scene import Scene
from vision.detection.found import Place


@dataclass(frozen=True)
class Laid:
    piece: Piece
    colour: Colour
    place: Place


def random_layout(rng: Generator, scene: Scene, count: int, hole_odds: float) -> list[Laid]:
    """About `count` discs on the surface, and some out of play. `hole_odds` is the chance of one on the centre."""
    table = _Table(rng, scene)
    if isinstance(scene.board, CrokinoleBoard):
        _lay_crokinole(table, scene.board, count, hole_odds, CROKINOLE_COLOURS[:2])
    else:
        _lay_carrom(table, scene.board, [(Colour.WHITE, Colour.BLACK)[index % 2] for index in range(count)], hole_odds)
    return table.laid


def played_layout(rng: Generator, scene: Scene, hole_odds: float) -> list[Laid]:
    """A position with as many pieces as games have, from a bare board to a whole set, and now and then two sets."""
    table, board = _Table(rng, scene), scene.board
    if isinstance(board, CrokinoleBoard):
        sides = CROKINOLE_COLOURS[: pick(rng, 2, 3, weights=(14, 1))]
        _lay_crokinole(table, board, pick(rng, 0, 2, 4, 8, 14, 24, 32), hole_odds, sides)
        return table.laid
    each = pick(rng, 0, 1, 3, 9, 18, weights=(1.5, 1, 2, 15, 0.7))
    counts = pick(rng, np.full(2, each), rng.integers(0, each + 1, 2), rng.integers(each // 2, each + 1, 2))
    coins = [Colour.WHITE] * counts[0] + [Colour.BLACK] * counts[1]
    coins = [coins[index] for index in rng.permutation(len(coins))]
    if each or rng.random() < 0.5:
        _lay_carrom(table, board, coins, hole_odds, tries=4)
    if rng.random() < 0.06:
        table.put(Colour.STRIKER, complex(*rng.uniform(-300, 300, 2)))
    for _ in range(pick(rng, 0, 0, 1, 2)):  # pocketed coins are kept on the frame, in rows or piles
        _lay_on_frame(table, board)
    return table.laid


class _Table:
    def __init__(self, rng: Generator, scene: Scene) -> None:
        self.rng, self.scene = rng, scene
        self.laid: list[Laid] = []
        pegs = scene.board.pegs_mm if isinstance(scene.board, CrokinoleBoard) else ()
        self._taken = [(complex(*peg), scene.body.peg.radius_mm) for peg in pegs]
        self._unevenness = rng.uniform(0.01, 0.08)

    def way(self) -> complex:
        return complex(np.exp(2j * np.pi * self.rng.random()))

    def beside(self, colour: Colour) -> complex:
        """A spot that touches a disc or a peg, or nearly."""
        centre, radius = pick(self.rng, *self._taken or [(0j, 0.0)])
        gap = pick(self.rng, 0.05, self.rng.uniform(0, 12))
        return centre + self.way() * (radius + self.scene.looks[colour].radius_mm + gap)

    def put(
        self, colour: Colour, at: complex, place: Place = Place.SURFACE, lift: float = 0, slope: complex = 0
    ) -> bool:
        """Lay a disc, unless something is in the way."""
        look = self.scene.looks[colour]
        if any(abs(at - centre) < radius + look.radius_mm for centre, radius in self._taken):
            return False
        self._taken.append((at, look.radius_mm))
        seed = look.material.seed % 7 + seed_from(self.rng) // 7 * 7  # its own grain, with its set's grooves
        look = replace(look, material=replace(look.material, bgr=near(self.rng, look.bgr, self._unevenness), seed=seed))
        self.laid.append(Laid(Piece(look, (at.real, at.imag), lift, slope=(slope.real, slope.imag)), colour, place))
        return True


def _lay_crokinole(
    table: _Table, board: CrokinoleBoard, count: int, hole_odds: float, sides: tuple[Colour, ...]
) -> None:
    rng, body, radius, hole = table.rng, table.scene.body, board.disc_radius_mm, board.hole_radius_mm

    def either() -> Colour:
        return pick(rng, *sides)

    luck, way = rng.random() / hole_odds, table.way()
    if luck < 1:
        table.put(either(), way * (hole - radius) * rng.random() ** 0.5, Place.HOLE, -body.hole_depth_mm)
    elif luck < 1.3:
        dip = rng.uniform(0.1, 0.2)
        table.put(either(), way * (hole - radius + rng.uniform(3.5, 9)), lift=-dip * radius * 0.7, slope=way * dip)
    elif luck < 1.8:
        table.put(either(), way * hole * rng.uniform(0.7, 2))
    for _ in range(count):
        colour = either()
        reach = pick(
            rng, 110 * rng.random() ** 0.5, 322 * rng.random() ** 0.6, rng.uniform(280, 322), weights=(1, 5, 1)
        )
        at = pick(rng, reach * table.way(), table.beside(colour), weights=(5, 2))
        if hole * 1.2 < abs(at) < board.edge_mm - 4:
            table.put(colour, at)
    for _ in range(pick(rng, 0, 2, 4, 6)):
        way, colour = table.way(), either()
        for step in range(pick(rng, 1, 1, 2, 4, 7)):
            reach = pick(rng, board.edge_mm + radius, rng.uniform(board.edge_mm + radius, body.rail_mm - radius))
            at = reach * way * np.exp(2.1j * radius * step / board.edge_mm)
            table.put(pick(rng, colour, either()), complex(at), Place.OUT, -body.ditch_depth_mm)


def _lay_carrom(table: _Table, board: CarromBoard, coins: list[Colour], hole_odds: float, tries: int = 1) -> None:
    """A piece that finds no room in so many tries is left out."""
    rng, radius, count = table.rng, board.disc_radius_mm, len(coins)
    luck = rng.random() / hole_odds
    if luck < 1.3:
        table.put(Colour.QUEEN, table.way() * pick(rng, 0.5, 2, 6) * rng.random())
    elif table.scene.varied and luck < 2.2:  # a coin on the star
        table.put(pick(rng, Colour.WHITE, Colour.BLACK), table.way() * pick(rng, 3, 15, 45) * rng.random())
        coins.insert(0, Colour.QUEEN)
    elif rng.random() < 0.85:
        coins.insert(0, Colour.QUEEN)
    if luck < 0.5 and count >= 12:
        for at in _opening(table.way() * 2 * radius * rng.uniform(1.03, 1.12)):
            table.put(coins.pop() if coins else Colour.WHITE, at + complex(*rng.normal(0, 0.15, 2)))
    for colour in [Colour.STRIKER] * (rng.random() < 0.85) + coins:
        for _ in range(tries):
            if _try_carrom_piece(table, board, colour):
                break
    for pocket in board.pockets_mm:
        if rng.random() < 0.25:
            at = complex(*pocket) + table.way() * (board.pocket_radius_mm - radius) * rng.random()
            lift = -rng.uniform(board.disc_height_mm + 2, max(table.scene.body.hole_depth_mm, 12))
            table.put(pick(rng, Colour.WHITE, Colour.BLACK), at, Place.OUT, lift, table.way() * rng.uniform(0, 0.3))


def _try_carrom_piece(table: _Table, board: CarromBoard, colour: Colour) -> bool:
    rng = table.rng
    room, seat = board.edge_mm - table.scene.looks[colour].radius_mm, pick(rng, 1, 1j, -1, -1j)
    base, end = sum(board.base_lines_mm) / 2, board.base_half_length_mm - 16
    spots = (
        complex(*rng.uniform(-room, room, 2)),
        table.beside(colour),
        complex(*rng.normal(0, 50, 2)),
        complex(room - rng.uniform(0, 3), rng.uniform(-room, room)) * seat,
        (complex(base, pick(rng, end, -end)) + table.way() * rng.uniform(0, 22)) * seat,
        complex(base, rng.uniform(-end, end)) * seat,
    )
    at = pick(rng, *spots, weights=(8, 4, 2, 3, 1.5, 8 if colour is Colour.STRIKER else 1))
    from_pocket = min(abs(at - complex(*pocket)) for pocket in board.pockets_mm)
    return max(abs(at.real), abs(at.imag)) <= room and from_pocket > board.pocket_radius_mm and table.put(colour, at)


def _lay_on_frame(table: _Table, board: CarromBoard) -> None:
    rng, body, radius = table.rng, table.scene.body, board.disc_radius_mm
    seat, colour = pick(rng, 1, 1j, -1, -1j), pick(rng, Colour.WHITE, Colour.BLACK)
    first = complex(
        body.rail_mm + rng.uniform(0.8 * radius, max(body.rail_width_mm - radius, radius)), rng.uniform(-330, 200)
    )
    for step in range(pick(rng, 1, 1, 2, 4, 7)):
        lift = body.rail_height_mm + board.disc_height_mm * pick(rng, 0, 0, 0, 1)
        table.put(colour, (first + 2.1j * radius * step) * seat, Place.OUT, lift)


def _opening(step: complex) -> Iterator[complex]:
    """The two rings round the queen."""
    corners = [step * complex(np.exp(1j * np.pi / 3 * index)) for index in range(6)]
    yield from corners
    for index, corner in enumerate(corners):
        yield from (2 * corner, corner + corners[index - 1])
