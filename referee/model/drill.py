"""A position to practise, and what a shot may set out to do. Both are stored with a practice's set-up."""

from dataclasses import dataclass
from enum import StrEnum

from referee.model.board import Colour, Game, Point


class Goal(StrEnum):
    TAKEOUT_AND_TWENTY = "takeout-and-20"
    DOUBLE_TAKEOUT = "double-takeout"
    TWENTY = "20"
    TAKEOUT_AND_STAY = "takeout-and-stay"
    TAKEOUT = "takeout"
    HIT = "hit"
    STAY = "stay"
    TWO_COINS = "two-coins"
    QUEEN = "queen"
    COIN = "coin"
    NO_FOUL = "no-foul"


@dataclass(frozen=True)
class Drill:
    """Places are as seen with the player at the bottom of the board, where y is largest."""

    game: Game
    title: str
    goal: Goal
    own: Colour  # the set that the player shoots, or pockets
    pieces: tuple[tuple[Colour, Point], ...]
    start_mm: Point | None = None  # suggested; a try may start anywhere
