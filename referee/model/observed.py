"""What the camera writes in the match log. Times are seconds from the first frame."""

from dataclasses import dataclass
from enum import StrEnum

from referee.model.board import Board, Colour, Disc, Point


class Certainty(StrEnum):
    SEEN = "seen"
    INFERRED = "inferred"  # not in any frame, but the boards before and after leave no other way
    POSSIBLE = "possible"  # too near to tell: the referee rules both ways


class Way(StrEnum):
    """How a disc left the surface."""

    HOLE = "hole"
    DITCH = "ditch"
    POCKET = "pocket"
    JUMPED = "jumped"  # over carrom's frame


@dataclass(frozen=True)
class Contact:
    """Disc `by` ran into disc `on`."""

    t: float
    by: int
    on: int
    certainty: Certainty = Certainty.SEEN
    at_mm: Point | None = None
    odds: float | None = None  # the log odds that disc `on` was struck at all; none in logs that kept only `certainty`


@dataclass(frozen=True)
class Exit:
    """A disc left the surface. One that is in the shot's `after` too has bounced back."""

    t: float
    disc: int
    way: Way
    certainty: Certainty = Certainty.SEEN


@dataclass(frozen=True)
class Path:
    disc: int
    points: tuple[tuple[float, float, float], ...]  # (t, x_mm, y_mm)


@dataclass(frozen=True)
class WeakDisc:
    """Something on the surface that may be a disc, but was left off the board because it more likely is none."""

    at_mm: Point
    colour: Colour  # the set that it looks most like
    odds: float  # the log odds that it is a disc


@dataclass(frozen=True)
class Cover:
    """A circle of the surface that could not be seen: it was under a hand or a head, or outside the picture."""

    at_mm: Point
    radius_mm: float


@dataclass(frozen=True)
class Rival:
    """Another account of a shot, which the camera found less likely. Its discs have the same ids as the shot's."""

    cost: float  # the log odds of the shot's own account against this one
    colour: Colour  # of the shot disc
    after: tuple[Disc, ...]
    exits: tuple[Exit, ...]


@dataclass(frozen=True)
class Shot:
    """One flick or stroke, from its start until everything stopped."""

    t: float
    rest_t: float
    disc: Disc  # the shot disc or the striker, where it started; it is not in `before`
    bearing_deg: float  # where the shooter sits, clockwise from the x axis
    before: tuple[Disc, ...]
    after: tuple[Disc, ...]  # all on the surface, before any ruling: with the striker, without a disc flat in the hole
    contacts: tuple[Contact, ...] = ()  # in order of time
    exits: tuple[Exit, ...] = ()
    paths: tuple[Path, ...] = ()
    doubts: tuple[str, ...] = ()  # sentences on why this record may be wrong; any makes the call unsure
    # INFERRED: its start was hidden, but it surely was a shot, which is no reason for doubt.
    # POSSIBLE: it may have been a hand at work. The referee decides, and if so takes `after` for a settled board.
    certainty: Certainty = Certainty.SEEN
    odds: float | None = None  # the log odds of a shot against hands alone; none in logs that kept only `certainty`
    rivals: tuple[Rival, ...] = ()  # the likeliest first
    weak: tuple[WeakDisc, ...] = ()  # beside `after`
    covers: tuple[Cover, ...] = ()  # when `after` was read


@dataclass(frozen=True)
class Settled:
    """The board at rest between shots, whenever it differs from the last one logged, and when first seen.

    It leaves out the striker, a disc in the hole, and a disc that is being lined up for a shot.
    """

    t: float
    discs: tuple[Disc, ...]
    handled: tuple[int, ...] = ()  # the ids of the discs that a hand brought, moved or took since the last board
    weak: tuple[WeakDisc, ...] = ()
    covers: tuple[Cover, ...] = ()


class Change(StrEnum):
    APPEARED = "appeared"
    VANISHED = "vanished"
    MOVED = "moved"


@dataclass(frozen=True)
class Unexplained:
    """Discs that changed between two boards at rest, though neither a shot nor a hand was seen to change them.

    It comes just before the `Settled` or the `Shot` that shows the change.
    """

    t: float
    end_t: float
    change: Change
    discs: tuple[Disc, ...]  # where they lie now; those that vanished, where they were last seen


@dataclass(frozen=True)
class Calibrated:
    """The board was found, measured again, or moved in the picture."""

    t: float
    board: Board
    camera: tuple[float, ...]  # only `calibration.camera.Camera.from_numbers` reads these
    new_view: bool = False  # found afresh after a cut: the seats may have turned, and discs have new ids


@dataclass(frozen=True)
class Palette:
    """How each set of discs looks, as "#rrggbb". It replaces any earlier palette."""

    t: float
    colours: tuple[tuple[Colour, str], ...]


@dataclass(frozen=True)
class Gap:
    """A stretch in which play may have been missed."""

    t: float
    end_t: float
    cause: str  # a sentence
    is_replay: bool = False  # a broadcast showed an earlier shot again
    flicks_t: tuple[
        float, ...
    ] = ()  # of a replay: when its cuts made what looked like flicks, which were dropped with it


@dataclass(frozen=True)
class Slowness:
    """The recording runs `times` slower than the play, as its camera or a person says. Times stay the file's."""

    t: float
    times: float
    by_person: bool = False


@dataclass(frozen=True)
class OddFrameRate:
    """A stretch of a recording whose pictures are too few to follow a shot, or so many that its timing is in doubt."""

    t: float
    end_t: float
    rate: float  # frames a second


@dataclass(frozen=True)
class NoShotFound:
    """A review reached the end of its recording, and had found no shot."""

    t: float


Observation = Shot | Settled | Unexplained | Calibrated | Palette | Gap | Slowness | OddFrameRate | NoShotFound
