"""A reason for a person to look at a match: what may be wrong, when, and with which discs."""

import re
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


class Topic(StrEnum):
    """What a doubt is about, as a player would put it."""

    HOLE = "hole"  # whether a disc went in
    POCKET = "pocket"  # what went down
    FOUL = "foul"  # a contact, a line or a start that was too close to call
    PLAYER = "player"  # whose shot it was
    SHOT = "shot"  # whether a shot was played at all
    PIECE = "piece"  # whether a piece is on the board, or where
    VIEW = "view"  # the shot as a whole was hard to see


# The camera's doubts are stored as sentences, so their words tell the topic. The first that fits is taken.
_WORDS_OF_A_CALL = {
    Topic.HOLE: r"\bhole\b|\b20s\b",
    Topic.POCKET: r"\bdown\b|pocket|jump",
    Topic.PIECE: r"shooting line|where a|where it|Check the board",
    Topic.FOUL: r"Too close|wrong place|foul|clock|backward",
    Topic.PLAYER: r"player's|colour",
}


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

    @property
    def topic(self) -> Topic:
        if self.kind is DoubtKind.CALL:
            return next(
                (topic for topic, words in _WORDS_OF_A_CALL.items() if re.search(words, self.sentence)), Topic.VIEW
            )
        if self.kind in (DoubtKind.BOARD, DoubtKind.SHORTFALL) and not re.search("missed|was seen", self.sentence):
            return Topic.PIECE
        return Topic.SHOT
