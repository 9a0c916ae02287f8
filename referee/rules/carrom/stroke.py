"""What every set of carrom rules is told of a stroke, and what it answers."""

from collections import Counter
from dataclasses import dataclass, replace

from referee.model.board import Colour
from referee.model.match import Queen
from referee.model.settings import Offence
from referee.text.wording import OFFENCES, listing

COINS = (Colour.WHITE, Colour.BLACK)
COINS_EACH = 9
BREAK_TRIES = 3


@dataclass(frozen=True)
class Position:
    """The board before a stroke, as the shooter sees it."""

    own: Colour
    left: Counter[Colour]  # on the board
    down: int = 0  # the shooter's pocketed coins
    opened: bool = False  # the shooter has had a coin down on this board
    owed: int = 0
    queen: Queen = Queen.ON_BOARD
    own_queen: bool = False  # it was the shooter's side that covered her
    scores: tuple[int, int] = (0, 0)  # the shooter's, then the opponent's
    break_try: int = 0  # which try at the break this is, from 1; 0 once the coins are broken

    @property
    def opposing(self) -> Colour:
        return COINS[self.own is Colour.WHITE]


@dataclass(frozen=True)
class Stroke:
    pocketed: tuple[Colour, ...] = ()  # in the order in which they dropped, the striker included
    offences: tuple[Offence, ...] = ()  # other than pocketing the striker
    touched: bool = True
    red_first: bool = False
    struck: frozenset[Colour] = frozenset()

    @property
    def striker(self) -> bool:
        return Colour.STRIKER in self.pocketed

    @property
    def queen(self) -> bool:
        return Colour.QUEEN in self.pocketed

    @property
    def fouls(self) -> tuple[Offence, ...]:
        return (Offence.STRIKER_POCKETED, *self.offences) if self.striker else self.offences

    def with_fouls(self, fouls: tuple[Offence, ...]) -> "Stroke":
        """With these offences in place of its own, and with the striker down too if they say so."""
        sunk = (Colour.STRIKER,) if Offence.STRIKER_POCKETED in fouls and not self.striker else ()
        offences = tuple(foul for foul in fouls if foul is not Offence.STRIKER_POCKETED)
        return replace(self, pocketed=self.pocketed + sunk, offences=offences)

    @property
    def summary(self) -> str:
        if self.fouls:
            return " ".join(OFFENCES[foul] for foul in self.fouls)
        if not self.pocketed:
            return "Pocketed nothing." if self.touched else "Touched nothing."
        return f"Pocketed {pieces(self.pocketed)}."


@dataclass(frozen=True)
class StrokeOutcome:
    valid: bool
    note: str = ""  # what follows from the stroke, where that is not plain
    again: bool = False
    queen: Queen = Queen.ON_BOARD
    back: tuple[Colour, ...] = ()  # coins from this stroke that go back; the queen does if she is ON_BOARD
    dues: int = 0
    totals: tuple[int, int] | None = None  # the shooter's and the opponent's, if this ends the board
    vortex: bool = False  # whoever plays next may use one


def pieces(colours: tuple[Colour, ...]) -> str:
    return listing(
        [
            f"the {colour}" if colour not in COINS else f"a {colour} coin" if count == 1 else f"{count} {colour} coins"
            for colour, count in Counter(colours).items()
        ]
    )


def tries_again(position: Position, stroke: Stroke) -> bool:
    """The breaker has three tries to disturb the coins."""
    return bool(position.break_try % BREAK_TRIES) and not stroke.touched and not stroke.fouls


def uncovered(position: Position) -> Queen:
    """The queen after a stroke that loses any claim to her."""
    return Queen.COVERED if position.queen is Queen.COVERED else Queen.ON_BOARD


def queen_after(position: Position, stroke: Stroke, covers: bool, covers_at_once: bool) -> Queen:
    """The queen after a fair stroke."""
    if stroke.queen:
        return Queen.COVERED if covers and covers_at_once else Queen.TO_COVER
    return Queen.COVERED if position.queen is Queen.TO_COVER and covers else uncovered(position)


def queen_note(position: Position, queen: Queen) -> str:
    if queen is Queen.COVERED and position.queen is not Queen.COVERED:
        return "The queen is covered."
    return (
        "The queen was not covered, so she goes back."
        if position.queen is Queen.TO_COVER and queen is Queen.ON_BOARD
        else ""
    )
