"""Pieces of the sentences that both games use."""

from collections.abc import Sequence

from referee.model.board import Game
from referee.model.doubt import Reason, Topic
from referee.model.settings import Offence

OFFENCES = {
    Offence.BAD_START: "Shot from the wrong place.",
    Offence.WRONG_TURN: "Played out of turn.",
    Offence.LATE: "Played after the clock ran out.",
    Offence.STRIKER_POCKETED: "Pocketed the striker.",
    Offence.OFF_THE_BOARD: "A piece left the board.",
    Offence.WEAK_BREAK: "The break must send two pieces out of the circle.",
    Offence.BACKWARD_HIT: "Must not directly hit a piece on or behind your base line.",
    Offence.NO_TOUCH: "Touched nothing.",
    Offence.CALLED: "A foul was called.",
}
NOT_CARRIED_OUT = (
    "The next shot came before the pieces were removed or put back, so play went on from the board as it lay."
)
BOARD_DIFFERS = "The board changed between this shot and the next."
DISC_APPEARED = Reason(Topic.SHOT, "A disc has appeared since this shot. If a shot was missed, add it.")
PIECE_VANISHED = Reason(Topic.SHOT, "A piece has gone since this stroke. If a stroke was missed, add it.")
NO_SHOT_SEEN = "Discs have come on to the board, but no shot was seen."
MISSED_BEFORE = "A shot seems to have been missed before this one. If so, add it."
PLAYED_ON = Reason(Topic.FOUL, "It looked like a foul, but the players played on.")
MAY_BE_NO_SHOT = "This may not have been a shot. If it wasn't, delete it."
UNSURE_RESULT = {
    Game.CROKINOLE: Reason(Topic.HOLE, "It was hard to see what this shot did, so check the verdict and the 20s."),
    Game.CARROM: Reason(Topic.POCKET, "It is not certain what went down."),
}
UNSURE_PLACES = Reason(Topic.PIECE, "It was hard to see where a piece ended up. Check the board.")
MISSED_LAST = "The round's last shot seems to have been missed after this one. If so, add it."
BOARD_CHANGED_SINCE = Reason(Topic.SHOT, "The board has changed since this shot. If a shot was missed, add it.")
MAYBE_NO_TWENTY = Reason(Topic.HOLE, "A disc may not have gone into the hole.")
NO_FOULS_CALLED = "No fouls are being called."
ADDED = "Added by hand."
OVERTURNED = {True: "Ruled valid by the scorer.", False: "Ruled invalid by the scorer."}
START_IN_DOUBT = Reason(Topic.FOUL, "It may have been shot from the wrong place.")
CLOCK_RAN_OUT = Reason(Topic.FOUL, "The clock had run out.")
CLEARED_EARLY = "The board was cleared early, so it was scored as it stood."
JOINED_LATE = "Its start was not seen, so it scores nothing until you confirm it."
MAY_BE_WARM_UP = "It may have been a warm-up, so it scores nothing until you confirm it."


def plural(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def round_word(game: Game | None) -> str:
    return "board" if game is Game.CARROM else "round"


def shot_word(game: Game | None) -> str:
    return "stroke" if game is Game.CARROM else "shot"


def warm_up_left_out(from_t: float, to_t: float, flicks: int) -> str:
    return f"From {clock_time(from_t)} to {clock_time(to_t)}: {flicks} flicks were left out as a warm-up."


def flick_left_out(t: float | None) -> str:
    """The time is for a doubt that is shown beside another shot."""
    when = "" if t is None else f" at {clock_time(t)}"
    return f"A flick{when} was left out, since the play adds up without it. It may have been a shot."


def clock_time(t: float) -> str:
    return f"{int(t // 60)}:{int(t % 60):02}"
