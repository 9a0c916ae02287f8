"""The log in the order of play: each shot with the boards that followed it and the corrections that name it."""

from copy import copy
from dataclasses import dataclass, field, replace

from referee.model import log
from referee.model.board import Board, Colour, Disc
from referee.model.doubt import Doubt, DoubtKind
from referee.model.observed import Gap, Shot, Unexplained, WeakDisc
from referee.model.settings import Offence, Rules

Discs = tuple[Disc, ...]
DiscEdit = log.AddDisc | log.RemoveDisc | log.SetValue


@dataclass(frozen=True)
class Turn:
    """Where a shot stands in its round."""

    colour: Colour | None  # the shooter's set; None where any coin is anyone's
    missed: int  # shots that went unseen just before it
    partial: bool  # the round's start was not seen
    begins: bool  # it is the first of its round that is listed
    turns_passed: int  # if it is: how many seats on from the round's opener it was played
    # Only in crokinole, where the rules don't say when a round is over.
    shots: dict[Colour, int] = field(default_factory=dict)  # so far in the round, with this one and the missed ones
    discs_each: int = 0
    ends_round: bool = False
    may_be_warm_up: bool = False

    @property
    def shots_left(self) -> int:
        return sum(max(0, self.discs_each - shots) for shots in self.shots.values())


@dataclass(eq=False)
class Play:
    """A shot that was seen or added, or a round that was typed in."""

    id: int
    t: float = 0.0
    shot: Shot | None = None
    added: log.AddShot | None = None
    board: Board | None = None
    calibration: int | None = None
    view: int = 0  # how many cuts came before it
    next: "Play | None" = field(default=None, repr=False)
    turn: Turn | None = None
    # What followed it, up to the next play.
    settled: list[Discs] = field(default_factory=list)
    ready_t: float = 0.0  # when the next player's time starts
    gap: bool = False
    handled: frozenset[int] = frozenset()  # the ids of the discs that a hand was seen to bring, move or take
    unexplained: tuple[Unexplained, ...] = ()
    weak: tuple[WeakDisc, ...] = ()  # beside the board that it left, or a later one
    covered: bool = False  # part of one of those boards could not be seen
    # What people said of it.
    verdict: bool | None = None
    foul: Offence | None = None
    technical_fouls: int = 0  # by the next player
    pocketed: tuple[Colour, ...] | None = None
    seat: int | None = None
    next_seat: int | None = None
    white: int | None = None
    edits: list[tuple[int, DiscEdit]] = field(default_factory=list)
    twenties: list[tuple[int, log.AddTwenty]] = field(default_factory=list)
    typed: tuple[int, log.TypedRound] | None = None
    ends_round: bool | None = None  # None leaves it to the referee
    kept: bool = False  # it was shown as a shot when a person acted, and stays one
    ends_match: bool = False
    no_fouls: bool = False  # it was played while the camera was to call none
    round_confirmed: bool = False
    deleted: list["Play"] = field(default_factory=list, repr=False)  # shots that followed it, and are void
    taken_again: bool = False
    right_as_played: bool = False  # the players rightly followed other rules than those being applied

    def facts(self) -> tuple[object, ...]:
        """All that it holds but the next play, as it is now, to tell whether a later timeline has the same play."""
        lists = {name: tuple(getattr(self, name)) for name in ("settled", "edits", "twenties")}
        fields = vars(self) | lists | {"next": self.next is None, "deleted": [each.facts() for each in self.deleted]}
        said = self.added, self.pocketed, self.foul, self.edits, self.typed
        return *fields.values(), any(said) and repr(said)  # equality alone takes 0 for 0.0, and a word for its enum

    @property
    def placed(self) -> Turn:
        """Its `turn`, which every shot of a match has once the findings are applied."""
        if self.turn is None:
            raise ValueError("The timeline must be smoothed before it is judged.")
        return self.turn

    @property
    def ruled_by_hand(self) -> bool:
        """A person has ruled on it, so nothing about it is in doubt."""
        return self.verdict is not None or self.foul is not None or self.pocketed is not None or self.added is not None

    @property
    def amended(self) -> bool:
        """A person has said something of it, or of the board that it left."""
        return self.ruled_by_hand or bool(self.edits or self.twenties) or self.seat is not None

    @property
    def must_stand(self) -> bool:
        """A person has treated it as a shot, or its round as a round, so the referee must not leave it out."""
        named = self.ruled_by_hand or self.kept or any(said is not None for said in (self.seat, self.white, self.typed))
        counted = any(entry.shot is not None for _, entry in self.twenties)
        return named or counted or bool(self.deleted) or self.round_confirmed or self.ends_round is not None

    @property
    def being_retaken(self) -> bool:
        """The board that follows it is not to be trusted, since a void shot has disturbed it."""
        return self.next is None and any(void.taken_again for void in self.deleted)

    @property
    def valid_by_hand(self) -> bool:
        """The verdict on an added shot."""
        return self.verdict if self.verdict is not None else not self.foul and (not self.added or self.added.valid)

    @property
    def next_board(self) -> Discs | None:
        """The board from which the next shot was played, if the camera saw that shot."""
        return self.next.shot.before if self.next and self.next.shot else None

    @property
    def later_boards(self) -> list[Discs]:
        return self.settled if self.next_board is None else [*self.settled, self.next_board]


@dataclass
class Timeline:
    opening: Play = field(default_factory=lambda: Play(-1))  # holds what came before the first shot
    plays: list[Play] = field(default_factory=list)
    setup: log.Setup = field(default_factory=log.Setup)
    rejudged: Rules | None = None
    names: log.Names = field(default_factory=lambda: log.Names(()))
    swaps: int = 0
    result: log.TypedResult | None = None
    board: Board | None = None
    calibration: int | None = None
    view: int = 0
    palette: dict[Colour, str] = field(default_factory=dict)
    recoloured: dict[int, Colour] = field(default_factory=dict)  # by a person
    gaps: list[Gap] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # from weighing the evidence; the judges add their own
    dismissed: list[tuple[float, DoubtKind]] = field(default_factory=list)  # the time and kind of each such doubt
    missed_first: int = 0  # turns that went by before the first shot that was seen
    paused: bool = False
    ways_round: frozenset[log.WayRound] = frozenset()
    t: float = 0.0

    @property
    def latest(self) -> Play:
        return self.plays[-1] if self.plays else self.opening

    def previous(self, play: Play) -> Play:
        index = self.plays.index(play)
        return self.plays[index - 1] if index else self.opening

    def new_play(self, id_: int, t: float) -> Play:
        play = Play(id_, t, board=self.board, calibration=self.calibration, view=self.view, ready_t=t)
        play.no_fouls = log.WayRound.NO_FOULS in self.ways_round
        return play


def copied(timeline: Timeline) -> Timeline:
    """A timeline whose plays can be changed or removed without changing this one's."""
    opening, *plays = map(copy, (timeline.opening, *timeline.plays))
    for play, following in zip((opening, *plays), (*plays, None), strict=True):
        play.next = following
        play.settled, play.edits, play.twenties = list(play.settled), list(play.edits), list(play.twenties)
        play.deleted = list(map(copy, play.deleted))
    return replace(timeline, opening=opening, plays=plays)


def recoloured_shot(shot: Shot, colours: dict[int, Colour]) -> Shot:
    """The shot with other colours for the discs of these ids."""
    if not any(disc.id in colours for disc in (shot.disc, *shot.before, *shot.after)):
        return shot
    (disc,), before, after = (recolour(discs, colours) for discs in ((shot.disc,), shot.before, shot.after))
    rivals = tuple(replace(rival, after=recolour(rival.after, colours)) for rival in shot.rivals)
    return replace(shot, disc=disc, before=before, after=after, rivals=rivals)


def recolour(discs: Discs, colours: dict[int, Colour]) -> Discs:
    return tuple(d if colours.get(d.id, d.colour) is d.colour else replace(d, colour=colours[d.id]) for d in discs)
