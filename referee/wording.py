"""Pieces of the sentences that both games use."""

from collections.abc import Sequence

from referee.board import Game
from referee.rules import Offence

OFFENCES = {
    Offence.BAD_START: "Started from outside the allowed place.",
    Offence.WRONG_TURN: "Played out of turn.",
    Offence.LATE: "Played after the clock ran out.",
    Offence.STRIKER_POCKETED: "Pocketed the striker.",
    Offence.OFF_THE_BOARD: "A piece left the board.",
    Offence.WEAK_BREAK: "The break sent fewer than two pieces out of the circle.",
    Offence.BACKWARD_HIT: "Directly hit a piece on or behind the base line.",
    Offence.NO_TOUCH: "Touched nothing.",
    Offence.CALLED: "A foul was called.",
}
NOT_CARRIED_OUT = "The ruling was not carried out before the next shot."
BOARD_DIFFERS = "The board was not as this shot left it when play went on."
PLAYED_ON = "It looked like a foul, but the players played on."
ADDED = "Added by hand."
OVERTURNED = {True: "Ruled valid by the scorer.", False: "Ruled invalid by the scorer."}
START_IN_DOUBT = "The start was too near the limit to tell."
CLEARED_EARLY = "The board was cleared early, so it was scored as it stood."


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def round_word(game: Game | None) -> str:
    return "board" if game is Game.CARROM else "round"


def clock_time(t: float) -> str:
    return f"{int(t // 60)}:{int(t % 60):02}"
