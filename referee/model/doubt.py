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


class Topic(StrEnum):
    """What a doubt is about, as a player would put it."""

    HOLE = "hole"  # whether a disc went in
    POCKET = "pocket"  # what went down
    FOUL = "foul"  # a contact, a line or a start that was too close to call
    PLAYER = "player"  # whose shot it was
    SHOT = "shot"  # whether a shot was played at all
    PIECE = "piece"  # whether a piece is on the board, or where
    VIEW = "view"  # the shot as a whole was hard to see


class Reason(str):
    """A doubt's sentence that carries its topic, for where the doubt's kind does not tell that."""

    topic: Topic

    def __new__(cls, topic: Topic, sentence: str) -> "Reason":
        reason = super().__new__(cls, sentence)
        reason.topic = topic
        return reason

    def __reduce__(self) -> tuple[type["Reason"], tuple[Topic, str]]:
        return Reason, (self.topic, str(self))


FAINT_AT_REST = "A disc was hard to make out where it stopped."
HIDDEN_AT_REST = "A hand hid the place where a disc stopped."
# The log holds the camera's doubts as bare sentences. Those of any release are about the VIEW, but for these.
_LOGGED_TOPICS = {
    FAINT_AT_REST: Topic.PIECE,
    HIDDEN_AT_REST: Topic.PIECE,
    "It was hard to see which disc, if any, went into the hole.": Topic.HOLE,
    "No disc was seen to drop, but the hole looks different.": Topic.HOLE,
    "A piece has gone, and may have jumped off the board.": Topic.POCKET,
    "A piece has gone, but was not seen to reach a pocket.": Topic.POCKET,
    "The shot disc's colour was hard to see.": Topic.PLAYER,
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
        if isinstance(self.sentence, Reason):
            return self.sentence.topic
        if self.kind is DoubtKind.CALL:
            return _LOGGED_TOPICS.get(self.sentence, Topic.VIEW)
        return Topic.PIECE if self.kind in (DoubtKind.BOARD, DoubtKind.SHORTFALL) else Topic.SHOT
