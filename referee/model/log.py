"""The entries of the match log. An entry's index in the log is its id.

In a correction, `shot` is the id of a shot, or of a round. Where it may be None, None means the point in the log at
which the correction stands. `disc` is the id of a disc on the board after that shot. Seats and sides are numbered as in
the `Action` that holds the correction.
"""

from dataclasses import dataclass
from enum import StrEnum

from referee.model.board import Colour, Point
from referee.model.doubt import DoubtKind
from referee.model.drill import Drill
from referee.model.observed import Observation
from referee.model.settings import Offence, Rules


@dataclass(frozen=True)
class SeatKey:
    """What tells a seat's player from the others, whatever number the seat has."""

    bearing_deg: float  # as play began
    colour: Colour | None = None  # in crokinole


@dataclass(frozen=True)
class Action:
    """Heads the next `size` entries, which a person made at one go. They are one step of Undo."""

    size: int
    places: tuple[SeatKey, ...] = ()  # the seats as they were numbered then; none before the camera's first shot
    undoable: bool = True


@dataclass(frozen=True)
class Setup:
    """How the whole match is played. It replaces any earlier set-up; what is None is read from the play."""

    rules: Rules | None = None
    players: int | None = None  # 1 is practice
    discs: int | None = None
    relaxed: bool = False  # turns, starting places and the clock are not policed, and two may play against one
    drill: Drill | None = None  # what a practice is of


@dataclass(frozen=True)
class Rejudge:
    """Judge the match under other rules than it was played under, keeping its discs and where its rounds ended."""

    rules: Rules


@dataclass(frozen=True)
class Names:
    """The players, "" for one unnamed: in the order of the seats, or each at a bearing from the board's centre."""

    names: tuple[str, ...]
    bearings_deg: tuple[float, ...] = ()


@dataclass(frozen=True)
class SwapSides:
    """Move every name on by one seat."""


@dataclass(frozen=True)
class SetVerdict:
    """Overturn or confirm a call. Either way the shot is no longer unsure."""

    shot: int
    valid: bool


@dataclass(frozen=True)
class CallFoul:
    """Call what the camera can't see, or confirm an offence that it suspects."""

    shot: int
    offence: Offence = Offence.CALLED


@dataclass(frozen=True)
class TechnicalFoul:
    """In carrom, a foul after `shot` by whoever plays next, before their stroke. It costs a due, and not the turn."""

    shot: int | None = None


@dataclass(frozen=True)
class SetPocketed:
    """What went down in a carrom stroke."""

    shot: int
    pocketed: tuple[Colour, ...]


@dataclass(frozen=True)
class AddShot:
    """A shot that the camera missed, or one scored by hand. It comes just before `shot`, or with `after` just after."""

    shot: int | None = None
    seat: int | None = None  # None for whoever's turn it was
    valid: bool = True
    twenty: bool = False
    pocketed: tuple[Colour, ...] = ()
    t: float | None = None
    after: bool = False  # it then ends the round that `shot` ended


@dataclass(frozen=True)
class DeleteShot:
    shot: int


@dataclass(frozen=True)
class KeepShot:
    """The shot stays as it was shown when a person acted: it is a shot, and its round ends or goes on after it.

    Nobody enters this. `actions.prepare` adds it to an action that would otherwise have the play read another way.
    """

    shot: int
    ends_round: bool | None = None  # None leaves that to the referee


@dataclass(frozen=True)
class CountFlick:
    """A flick that the referee left out was a shot. `shot` is the id of its `Shot` entry."""

    shot: int


@dataclass(frozen=True)
class TakeAgain:
    """The shot is void: the discs go back, and the same player shoots again."""

    shot: int


@dataclass(frozen=True)
class SetValue:
    disc: int
    points: int
    shot: int | None = None


@dataclass(frozen=True)
class SetColour:
    disc: int
    colour: Colour
    shot: int | None = None


@dataclass(frozen=True)
class AddDisc:
    """A disc that a person puts on the board. Its id is minus this entry's, until the camera finds it."""

    colour: Colour
    at_mm: Point
    shot: int | None = None


@dataclass(frozen=True)
class RemoveDisc:
    disc: int
    shot: int | None = None
    is_mark: bool = False  # it is a mark on the board, which a live camera is to remember; the referee takes no notice


@dataclass(frozen=True)
class AddTwenty:
    side: int
    count: int = 1  # -1 removes one
    shot: int | None = None


@dataclass(frozen=True)
class SetTurn:
    """Who played `shot`, or who plays next."""

    seat: int
    shot: int | None = None


@dataclass(frozen=True)
class SetWhite:
    """Which side plays white on the carrom board that holds `shot`."""

    side: int
    shot: int | None = None


@dataclass(frozen=True)
class EndRound:
    """End the round after `shot`: any later shots of it become the next round."""

    shot: int | None = None


@dataclass(frozen=True)
class JoinRounds:
    """Join the round that starts with `shot` to the one before."""

    shot: int


@dataclass(frozen=True)
class ConfirmRound:
    """Accept a partial or flagged round as it stands, so that it is awarded."""

    shot: int


@dataclass(frozen=True)
class DismissDoubt:
    """A person has looked at the doubt of this time and kind, and leaves the match as it is. `shot` is the doubt's."""

    t: float
    about: DoubtKind
    shot: int | None = None


@dataclass(frozen=True)
class TypedRound:
    """A round's totals, 20s included, counted by a person. With no `shot` it ends the round in play, or adds one."""

    totals: tuple[int, ...]
    twenties: tuple[int, ...] = ()
    shot: int | None = None
    coins_left: tuple[int, ...] = ()  # in carrom, if they were counted
    queen: int | None = None  # the side that covered the queen
    colours: tuple[Colour, ...] = ()  # each side's set, where a photo told and no camera watches


class Ending(StrEnum):
    PLAYED = "played"
    EARLY = "early"  # time ran out, and the score counts as it stands
    FORFEIT = "forfeit"  # the side with the higher score was given the game
    ABANDONED = "abandoned"  # nobody won


@dataclass(frozen=True)
class TypedResult:
    """The final score, which ends the match. It replaces any earlier one."""

    score: tuple[int, ...]
    twenties: tuple[int, ...] = ()
    ending: Ending = Ending.PLAYED


@dataclass(frozen=True)
class EndMatch:
    """End the match after `shot`, as it stands."""

    shot: int | None = None


@dataclass(frozen=True)
class DiscardWarmUp:
    """Forget the play up to and including `shot`."""

    shot: int | None = None


@dataclass(frozen=True)
class Pause:
    """While play is paused, flicks are not shots and no clock runs."""

    t: float
    paused: bool = True


class WayRound(StrEnum):
    """What players can take over from a camera that has trouble with it."""

    NO_FOULS = "no-fouls"  # the camera keeps score, and calls no fouls
    COUNT_TWENTIES = "count-twenties"  # they count the 20s after each round, and no doubt about the hole is raised
    COUNT_TOTALS = "count-totals"  # they check each round's totals, and only doubts about fouls are raised


@dataclass(frozen=True)
class WorkAround:
    """Take a way round, or with `on` False turn it down or give it up. `NO_FOULS` holds for the shots that follow."""

    way: WayRound
    on: bool = True


@dataclass(frozen=True)
class SignOff:
    """A person has checked the match, when it had this result. It is checked for as long as it still has."""

    result: tuple[tuple[int, ...], ...]  # each round's totals and then the score, each sorted, so as to name no side


@dataclass(frozen=True)
class Undo:
    """Take back an action, or with None the latest that still stands."""

    action: int | None = None


@dataclass(frozen=True)
class Redo:
    """Bring back an action, or with None the latest taken back, unless another was made since."""

    action: int | None = None


Correction = (
    Rejudge
    | Names
    | SwapSides
    | SetVerdict
    | CallFoul
    | TechnicalFoul
    | SetPocketed
    | AddShot
    | DeleteShot
    | KeepShot
    | CountFlick
    | TakeAgain
    | SetValue
    | SetColour
    | AddDisc
    | RemoveDisc
    | AddTwenty
    | SetTurn
    | SetWhite
    | EndRound
    | JoinRounds
    | ConfirmRound
    | DismissDoubt
    | TypedRound
    | TypedResult
    | EndMatch
    | DiscardWarmUp
    | Pause
    | WorkAround
    | SignOff
)
NumbersPlayers = Names | AddShot | AddTwenty | SetTurn | SetWhite | TypedRound | TypedResult
Entry = Observation | Action | Setup | Correction | Undo | Redo
