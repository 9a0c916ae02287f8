"""The seats round a board, the order in which they play, and which of them a shot came from."""

from cmath import phase, rect
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import degrees, radians

from referee.log.timeline import Play
from referee.model.board import CarromBoard, Colour
from referee.model.log import SeatKey

RECENT_SHOTS = 7  # a seat is where most of its player's latest shots came from
QUADRANT_DEG = 90
AXES_DEG = (0.0, 90.0, 180.0, 270.0)
REACH_DEG = 50  # a legal start may touch the dividing line from beyond it
FIRST_GUESS_DEG = 60  # one shot may have come from either end of a third
BASE_REACH_MM = 60.0  # a stroke that starts further than this from any base says nothing of the seat


def apart_deg(one: float, other: float) -> float:
    return abs((one - other + 180) % 360 - 180)


def mean_deg(angles: Iterable[float]) -> float:
    return degrees(phase(sum(rect(1, radians(angle)) for angle in angles))) % 360


def _within_reach(bearings: Iterable[float], axis_deg: float) -> int:
    return sum(apart_deg(bearing, axis_deg) <= REACH_DEG for bearing in bearings)


def _off_deg(bearings: Iterable[float], axis_deg: float) -> float:
    return sum(apart_deg(bearing, axis_deg) for bearing in bearings)


def quadrant(bearing_deg: float) -> int:
    return round(bearing_deg / QUADRANT_DEG) % 4


@dataclass
class Seating:
    offsets_deg: tuple[float, ...]  # of each seat, clockwise from the first
    sides: int
    step: int = 1  # the turn passes clockwise, or with -1 the other way
    colours: tuple[Colour, ...] = ()  # each side's discs, in crokinole
    first_seen: int = 0  # the seat of the first shot that the camera saw
    places: tuple[SeatKey, ...] = ()
    _view: int = 0
    _bearings_deg: tuple[float, ...] = ()
    _recent: dict[int, list[float]] = field(default_factory=dict)

    @property
    def seats(self) -> range:
        return range(len(self.offsets_deg))

    def fresh(self) -> "Seating":
        """A copy that has followed no shots yet."""
        return replace(self, _view=0, _bearings_deg=(), _recent={})

    def keep(self, places: tuple[SeatKey, ...]) -> None:
        """With no shot to place the seats, keep them as they were."""
        self.places = places
        colours = tuple(place.colour for place in places[: self.sides] if place.colour)
        if len(set(colours)) == len(self.colours):
            self.colours = colours

    def side(self, seat: int) -> int:
        return seat % self.sides

    def after(self, seat: int, turns: int = 1) -> int:
        return (seat + turns * self.step) % len(self.seats)

    def bearing_deg(self, seat: int) -> float | None:
        return self._bearings_deg[seat] if self._bearings_deg else None

    def _locate(self, seat: int) -> float:
        """A shot's bearing may be no more than where it started, anywhere in the player's share of the edge."""
        pooled = self._as_if_from(seat)
        if self._in_thirds:
            return mean_deg(pooled)
        # Two players may sit side by side, so each is placed by their own shots first.
        own = self._recent.get(seat, ()) if self.colours and len(self.seats) == 2 else ()
        nearest = {quadrant(bearing_deg) for bearing_deg in pooled}
        if len(nearest) == 1:
            return AXES_DEG[nearest.pop()]
        return max(
            AXES_DEG, key=lambda axis: (_within_reach(own, axis), _within_reach(pooled, axis), -_off_deg(pooled, axis))
        )

    def error_deg(self) -> float:
        """How well the seats are placed. Quadrants are printed on the board, but thirds are only estimated."""
        if not self._in_thirds or not (pooled := self._as_if_from(0)):
            return 0.0
        return (_off_deg(pooled, mean_deg(pooled)) + FIRST_GUESS_DEG) / len(pooled) ** 1.5

    @property
    def _in_thirds(self) -> bool:
        return bool(self.colours) and self.sides == 3

    def _as_if_from(self, seat: int) -> list[float]:
        offsets_deg = self.offsets_deg
        return [b - offsets_deg[s] + offsets_deg[seat] for s, bearings in self._recent.items() for b in bearings]

    def shooter(self, play: Play, expected: int) -> int:
        """The seat that played: the nearest to the shot, of those that can have, and else the next in turn."""
        if play.seat is not None:
            return play.seat % len(self.seats)
        in_turn = [self.after(expected, turns) for turns in self.seats]
        colour = play.turn.colour if play.turn else play.shot.disc.colour if play.shot else None
        own = [seat for seat in in_turn if self.colours and self.colours[self.side(seat)] is colour] or in_turn
        if play.shot is None or not from_a_seat(play):
            return own[0] if play.shot else expected
        if not self._bearings_deg:
            return self.first_seen if self.first_seen in own else own[0]
        if play.view != self._view:
            return own[0]
        bearing_deg = play.shot.bearing_deg
        return min(own, key=lambda seat: round(apart_deg(self._bearings_deg[seat], bearing_deg) / QUADRANT_DEG))

    def sit(self, play: Play, seat: int) -> None:
        if play.shot and from_a_seat(play):
            if play.view != self._view:
                self._view, self._recent = play.view, {}
            self._recent[seat] = [*self._recent.get(seat, ()), play.shot.bearing_deg][-RECENT_SHOTS:]
            self._bearings_deg = tuple(map(self._locate, self.seats))


def from_a_seat(play: Play) -> bool:
    if play.shot is None or not isinstance(play.board, CarromBoard):
        return play.shot is not None
    return abs(max(map(abs, play.shot.disc.at_mm)) - sum(play.board.base_lines_mm) / 2) < BASE_REACH_MM
