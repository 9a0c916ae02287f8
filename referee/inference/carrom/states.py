"""Where a carrom match may stand between two flicks, as the smoother holds it."""

from collections import Counter
from typing import NamedTuple

from referee.inference.carrom.counting import (
    KINDS,
    NONE,
    Count,
)
from referee.inference.play_model import Taken
from referee.model.board import Colour
from referee.rules.carrom.ledger import Ledger


class Table(NamedTuple):
    """Where the seats are in the picture. A cut may turn them."""

    view: int
    first_seat_deg: float


class InBoard(NamedTuple):
    ledger: Ledger  # with the pieces that are really on the board
    turn: int | None  # a seat
    table: Table
    breaker: int | None  # None if the break was not seen
    hidden: Count = NONE  # on the board but not seen; a negative number means ghosts
    ordered: Count = NONE  # in the ledger, but still to be put back
    overdue: Count = NONE  # should have been put back before the last stroke
    last: int = -1  # the index of the latest play that is in it
    strokes: int = 0  # counted only as far as it takes to show that the board was meant
    won: bool = False


class Between(NamedTuple):
    table: Table
    breaker: int | None = None
    leftovers: Count | None = None  # of a board that was won
    warming_up: bool = False
    watched: bool = False  # the camera saw the last board end


State = InBoard | Between
Edge = tuple[float, Taken | None, State]


def lying_in(ledger: Ledger) -> Count:
    left = ledger.left
    return left.get(KINDS[0], 0), left.get(KINDS[1], 0), left.get(KINDS[2], 0)


def as_counter(count: Count) -> Counter[Colour]:
    return Counter({colour: n for colour, n in zip(KINDS, count, strict=True) if n > 0})


def agreeing(ledger: Ledger, lying: Count, side: int) -> Ledger:
    return ledger if lying == lying_in(ledger) else ledger.agreeing_with(as_counter(lying), side, None)
