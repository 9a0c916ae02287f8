"""A reason for a person to look at a match: what may be wrong, when, and with which discs."""

from dataclasses import dataclass
from enum import StrEnum

from referee.model.board import Disc


class DoubtKind(StrEnum):
    CALL = "call"  # a shot's verdict, its player, its 20s or what it pocketed may be wrong
    FALSE_SHOT = "false-shot"  # a listed shot may have been a hand at work
    LEFT_OUT = "left-out"  # a flick that is not listed may have been a shot
    MISSED_SHOT = "missed-shot"  # the boards or the turns show a shot that the camera did not see
    BOARD = "board"  # the board changed, and neither a shot nor a ruling accounts for that
    SHORTFALL = "shortfall"  # a piece should be on the board, and can't be seen


@dataclass(frozen=True)
class Doubt:
    """Within a match, its time and its kind name it: `log.DismissDoubt` gives those two."""

    t: float  # seconds from the first frame
    kind: DoubtKind
    sentence: str
    discs: tuple[Disc, ...] = ()  # those in question, where they lie or were last seen
    shots: tuple[int, ...] = ()  # the ids of the shots that it makes unsure, in order of play
    flick: int | None = None  # the id of the `Shot` entry that was left out

    @property
    def shot(self) -> int | None:
        """The first shot that it makes unsure. A doubt with none stands on its own."""
        return self.shots[0] if self.shots else None
