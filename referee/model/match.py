"""A match as the referee has judged it. Every tuple of numbers here has one for each side."""

from dataclasses import dataclass
from enum import StrEnum

from referee.model.board import Board, Colour, Game, Point
from referee.model.doubt import Doubt
from referee.model.drill import Drill
from referee.model.log import Ending, SeatKey
from referee.model.observed import Shot
from referee.model.settings import Offence, Rules


@dataclass(frozen=True)
class Piece:
    """A disc in play."""

    id: int
    colour: Colour
    at_mm: Point
    error_mm: float = 0.0
    seen: bool = True
    side: int | None = None  # None for the queen, and for coins that are nobody's
    points: int = 0  # crokinole only, as are the next two
    close: bool = False
    gap_mm: float | None = None  # to the line that decides its value; negative if touching
    corrected: bool = False  # a person added it, or set its value or colour


class MarkKind(StrEnum):
    TAKE_OFF = "take-off"
    PUT_BACK = "put-back"  # a disc goes back to this spot, or anywhere in this circle
    BAD_START = "bad-start"
    START = "start"  # the next stroke must start here
    VORTEX = "vortex"  # the next stroke may start inside this circle


@dataclass(frozen=True)
class Mark:
    """A circle to draw on the board."""

    kind: MarkKind
    at_mm: Point
    radius_mm: float
    colour: Colour | None = None
    from_mm: Point | None = None  # where a disc that goes back lies now


@dataclass(frozen=True)
class JudgedShot:
    id: int
    t: float
    rest_t: float
    side: int
    seat: int
    valid: bool
    reason: str
    headline: str = ""  # the call in a few words
    todo: str = ""  # what the players must do about it
    marks: tuple[Mark, ...] = ()
    doubts: tuple[str, ...] = ()  # why a person should look: the sentences of the match's doubts that name it
    suspected: tuple[Offence, ...] = ()  # penalised only once a person confirms one with `CallFoul`
    twenties: tuple[int, ...] = ()
    pocketed: tuple[Colour, ...] = ()
    discs: tuple[Piece, ...] = ()  # in play once the ruling is carried out
    corrected: bool = False
    observed: Shot | None = None  # None for a shot that a person added
    calibration: int | None = None  # the id of the `Calibrated` entry in force
    seat_deg: float | None = None  # the bearing of the shooter's seat at the time
    open_try: bool = False  # no opposing disc in play, and no own disc in the way of the hole
    had_to_hit: bool = False  # an opposing disc was in play
    takeouts: int = 0  # opposing discs removed
    own_pocketed: int = 0  # own coins that stayed down
    covered: bool = False  # this stroke covered the queen

    @property
    def unsure(self) -> bool:
        return bool(self.doubts)


@dataclass(frozen=True)
class Round:
    """A round of crokinole, or a board of carrom."""

    id: int  # its first shot's, or that of the `TypedRound` that made it
    shots: tuple[JudgedShot, ...]
    totals: tuple[int, ...]
    awarded: tuple[int, ...]
    twenties: tuple[int, ...]
    finished: bool
    partial: bool = False  # its start was not seen, and nobody has confirmed it
    doubts: tuple[str, ...] = ()  # `ConfirmRound` clears them
    hammer: int | None = None  # the side with the last shot
    white: int | None = None  # the side that played white
    colours: tuple[Colour | None, ...] = ()  # the set that each side played
    queen: int | None = None  # the side that covered the queen
    coins_left: tuple[int, ...] = ()
    confirmed: bool = False  # a person has agreed with it, or typed its totals
    typed: bool = False
    summary: str = ""  # who won it and why, once it is finished


@dataclass(frozen=True)
class Side:
    id: int
    name: str  # its players' names, or else its colour's
    colour: str  # "#rrggbb"
    discs: Colour | None = None  # the set that it played in the latest round, or will in the first


@dataclass(frozen=True)
class Seat:
    """Seats count clockwise from the first shooter's."""

    id: int
    side: int
    name: str = ""
    bearing_deg: float | None = None


class Queen(StrEnum):
    ON_BOARD = "on-board"
    TO_COVER = "to-cover"
    COVERED = "covered"


@dataclass(frozen=True)
class Now:
    """Where play stands."""

    round: int = 1  # the number of the round in play, or about to start
    seat: int | None = None  # whose turn; None before the first shot and after the last
    side: int | None = None
    discs: tuple[Piece, ...] = ()
    colours: tuple[Colour | None, ...] = ()  # each side's set in the round in play, or about to start
    left: tuple[int, ...] = ()  # discs still to shoot, or own coins still to pocket
    twenties: tuple[int, ...] = ()
    hammer: int | None = None
    deadline_t: float | None = None  # when the shot clock runs out
    paused: bool = False
    retaking: bool = False  # the latest shot was voided, and its player has yet to take it again
    waiting: bool = False  # the last ruling has not been carried out yet
    todo: str = ""  # what to do before or with the next shot
    marks: tuple[Mark, ...] = ()
    dues: tuple[int, ...] = ()  # coins owed
    queen: Queen | None = None


@dataclass(frozen=True)
class Step:
    """An action that Undo would take back, or Redo bring back."""

    id: int
    text: str  # such as "adding a 20 for Ann"


@dataclass(frozen=True)
class Match:
    game: Game | None = None  # None, as are the rules, until a `Calibrated` or a `Setup` tells
    rules: Rules | None = None
    board: Board | None = None
    calibration: int | None = None  # the id of the latest `Calibrated` entry
    palette: tuple[tuple[Colour, str], ...] = ()
    t: float = 0.0  # the time of the latest observation
    discs_each: int | None = None
    sides: tuple[Side, ...] = ()
    seats: tuple[Seat, ...] = ()
    places: tuple[SeatKey, ...] = ()  # one for each seat, once the camera has seen a shot
    relaxed: bool = False
    practice: bool = False  # one player, who has no opponent
    drill: Drill | None = None  # what a practice is of
    rounds: tuple[Round, ...] = ()  # a round is listed from its first shot
    score: tuple[int, ...] = ()
    twenties: tuple[int, ...] = ()
    finished: bool = False
    ending: Ending = Ending.PLAYED
    winner: int | None = None  # None in a draw too
    now: Now = Now()
    warnings: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()  # in order of time, without those that a person has settled or dismissed
    undo: Step | None = None
    redo: Step | None = None
    can_undo: bool = False
    can_redo: bool = False
    next_match_at: int | None = None  # the id of the first shot after this match ended: see `referee.corrections.cuts`

    @property
    def shots(self) -> tuple[JudgedShot, ...]:
        return tuple(shot for round_ in self.rounds for shot in round_.shots)

    @property
    def lone_doubts(self) -> tuple[Doubt, ...]:
        """The doubts that make no shot unsure, and so would not show in a list of shots."""
        return tuple(doubt for doubt in self.doubts if not doubt.shots)

    @property
    def named(self) -> bool:
        """Whether every player has a name, so that the match can enter the standings."""
        return bool(self.seats) and all(seat.name for seat in self.seats)
