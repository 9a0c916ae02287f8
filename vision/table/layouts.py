"""The positions that players are asked to lay out in a table's check, and how a board that was read compares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import cos, radians, sin, sqrt

import numpy as np

from referee.model.board import Board, Colour, Disc, Point
from vision.geometry import as_points, distances
from vision.table.surface import turned

LAID_MM = 50.0  # how far from its drawn place a piece may be laid
QUEEN_MM = 150.0  # from the centre, where its look is not mixed with the red spot's
Layout = tuple[tuple[Colour, Point], ...]


@dataclass(frozen=True)
class Comparison:
    found: tuple[Disc, ...]  # each with the colour that was drawn at its place
    missed: Layout
    extra: tuple[Disc, ...]


def spread() -> Layout:
    """Crokinole: four discs before each seat. After a quarter turn it is the same, with the sides changed over."""
    sides = Colour.FIRST, Colour.SECOND
    places = (62, 0), (152, 0), (254, -20), (254, 20)
    return tuple(
        (sides[(seat + number) % 2], _polar(radius_mm, 90 * seat + bearing_deg))
        for seat in range(4)
        for number, (radius_mm, bearing_deg) in enumerate(places)
    )


def edges(board: Board) -> Layout:
    """Carrom: each side has another number of coins, so that the places alone tell white from black."""
    rows = (Colour.WHITE, 5), (Colour.BLACK, 3), (Colour.WHITE, 4), (Colour.BLACK, 6)
    out_mm, layout = board.edge_mm - board.disc_radius_mm, [(Colour.QUEEN, (0.0, QUEEN_MM))]
    for seat, (colour, count) in enumerate(rows):
        row_mm = turned([(out_mm, along_mm) for along_mm in np.linspace(-250, 250, count)], seat)
        layout += [(colour, (x, y)) for x, y in row_mm.tolist()]
    return tuple(layout)


def cluster(board: Board) -> Layout:
    """Carrom's opening position."""
    width_mm, layout = 2 * board.disc_radius_mm + 0.5, [(Colour.QUEEN, (0.0, 0.0))]
    for step in range(6):
        layout += [
            (Colour.BLACK if step % 2 else Colour.WHITE, _polar(width_mm, 45 + 60 * step)),
            (Colour.WHITE, _polar(2 * width_mm, 45 + 60 * step)),
            (Colour.BLACK, _polar(sqrt(3) * width_mm, 75 + 60 * step)),
        ]
    return tuple(layout)


def compare(layout: Layout, discs: Sequence[Disc]) -> Comparison:
    """By their places alone, from whichever seat fits best."""
    from scipy.optimize import linear_sum_assignment  # see `vision.tracking.flow` on importing it here

    options = []
    for turns in range(4):
        places_mm = turned([at_mm for _, at_mm in layout], turns)
        gains = (LAID_MM**2 - distances(places_mm, as_points([disc.at_mm for disc in discs])) ** 2).clip(0)
        pairs = {int(i): int(j) for i, j in zip(*linear_sum_assignment(-gains), strict=True) if gains[i, j] > 0}
        comparison = Comparison(
            tuple(replace(discs[j], colour=layout[i][0]) for i, j in pairs.items()),
            tuple((layout[i][0], (x, y)) for i, (x, y) in enumerate(places_mm.tolist()) if i not in pairs),
            tuple(disc for j, disc in enumerate(discs) if j not in pairs.values()),
        )
        options.append((round(sum(gains[pair] for pair in pairs.items())), comparison))
    return max(options, key=lambda option: option[0])[1]


def _polar(radius_mm: float, bearing_deg: float) -> Point:
    return radius_mm * cos(radians(bearing_deg)), radius_mm * sin(radians(bearing_deg))
