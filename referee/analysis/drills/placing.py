"""Compares the discs on the board with a drill's position."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import dist

from referee.analysis.physics.vectors import point
from referee.model.board import Colour, Disc, Game, Point
from referee.model.drill import Drill
from referee.model.match import Piece

NEAR_ENOUGH_MM = 12.0  # people can place a disc this well from a picture
SEATS = (1j, -1, -1j, 1)  # clockwise from the bottom


@dataclass(frozen=True)
class Placing:
    seat: complex  # the direction from the centre to the player
    set_down: tuple[Disc, ...]  # those in place, each with the colour that it has in the drill
    missing: tuple[tuple[Colour, Point], ...]
    extra: tuple[Disc | Piece, ...]

    @property
    def is_ready(self) -> bool:
        return not (self.missing or self.extra)


def placing(drill: Drill, discs: Sequence[Disc | Piece], seat: complex) -> Placing:
    """Crokinole's discs are told apart by their places alone, since a player may practise with any colours."""
    wanted = [(colour, for_seat(at_mm, seat)) for colour, at_mm in drill.pieces]
    lying = [disc for disc in discs if disc.colour is not Colour.STRIKER]
    pairs = sorted(product(list(wanted), list(lying)), key=lambda pair: dist(pair[0][1], pair[1].at_mm))
    set_down = []
    for (colour, at_mm), disc in pairs:
        fits = dist(at_mm, disc.at_mm) <= NEAR_ENOUGH_MM and (drill.game is Game.CROKINOLE or disc.colour is colour)
        if fits and (colour, at_mm) in wanted and disc in lying:
            wanted.remove((colour, at_mm))
            lying.remove(disc)
            set_down.append(Disc(disc.id, colour, disc.at_mm, disc.error_mm))
    return Placing(seat, tuple(set_down), tuple(wanted), tuple(lying))


def best_placing(drill: Drill, discs: Sequence[Disc | Piece], likeliest_seat: complex) -> Placing:
    """For whichever seat the most discs are in place for."""
    placings = (placing(drill, discs, likeliest_seat * seat / SEATS[0]) for seat in SEATS)
    return max(placings, key=lambda each: len(each.set_down))


def for_seat(at_mm: Point, seat: complex) -> Point:
    return point(complex(*at_mm) * seat / SEATS[0])
