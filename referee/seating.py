"""Who sits where, read from the play."""

from cmath import phase, rect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import degrees, radians

from referee.board import CarromBoard, Colour
from referee.colours import CROKINOLE_COLOURS
from referee.rules import CarromRules, CrokinoleRules, Style
from referee.script import Play, Script

TELLING_SHOTS = 24  # the seats are read from these first shots; later ones may belong to another match
RECENT_SHOTS = 5  # a seat is where most of its player's latest shots came from
QUADRANT_DEG = 90
BASE_REACH_MM = 60.0  # a stroke that starts further than this from any base says nothing of the seat


def apart_deg(one: float, other: float) -> float:
    return abs((one - other + 180) % 360 - 180)


def _mean_deg(angles: Iterable[float]) -> float:
    return degrees(phase(sum(rect(1, radians(angle)) for angle in angles))) % 360


def _quadrant(bearing_deg: float) -> int:
    return round(bearing_deg / QUADRANT_DEG) % 4


@dataclass
class Seating:
    offsets_deg: tuple[float, ...]  # of each seat, clockwise from the first
    sides: int
    step: int = 1  # the turn passes clockwise, or with -1 the other way
    colours: tuple[Colour, ...] = ()  # each side's discs, in crokinole
    first_bearings_deg: tuple[float, ...] = ()  # where the seats were as play began, which is where names are placed
    _view: int = 0
    _shots: int = 0
    _recent: dict[int, list[float]] = field(default_factory=dict)

    @property
    def seats(self) -> range:
        return range(len(self.offsets_deg))

    def side(self, seat: int) -> int:
        return seat % self.sides

    def after(self, seat: int, turns: int = 1) -> int:
        return (seat + turns * self.step) % len(self.seats)

    def bearing_deg(self, seat: int) -> float | None:
        if not self._recent:
            return None
        if self.colours and self.sides == 3:  # thirds are not printed on the board, so every shot helps to place them
            first = _mean_deg(b - self.offsets_deg[s] for s, bearings in self._recent.items() for b in bearings)
            return (first + self.offsets_deg[seat]) % 360
        known = seat if seat in self._recent else next(iter(self._recent))
        quadrant = Counter(map(_quadrant, self._recent[known])).most_common(1)[0][0]
        return (quadrant * QUADRANT_DEG + self.offsets_deg[seat] - self.offsets_deg[known]) % 360

    def shooter(self, play: Play, expected: int, in_round: bool = True) -> int:
        """The seat that played. Of the disc's colour, the shooter's bearing and the turn, two outvote the third."""
        if play.seat is not None:
            return play.seat % len(self.seats)
        if play.shot is None or not _from_a_seat(play):
            return expected
        in_turn = [self.after(expected, turns) for turns in self.seats]
        away_deg = dict.fromkeys(in_turn, 0.0)
        if play.view == self._view and self._recent:
            away_deg = {seat: apart_deg(self.bearing_deg(seat) or 0, play.shot.bearing_deg) for seat in in_turn}
        own = [s for s in in_turn if self.colours and self.colours[self.side(s)] is play.shot.disc.colour] or in_turn
        seat = min(own, key=lambda s: round(away_deg[s] / QUADRANT_DEG))
        outvoted = in_round and expected in self._recent and away_deg[expected] < QUADRANT_DEG / 2 < away_deg[seat]
        return expected if outvoted and self.sides == 2 else seat

    def sit(self, play: Play, seat: int) -> None:
        if play.shot and _from_a_seat(play):
            if play.view != self._view:
                self._view, self._recent = play.view, {}
            self._recent[seat] = [*self._recent.get(seat, ()), play.shot.bearing_deg][-RECENT_SHOTS:]
            self._shots += 1
            if self._shots <= RECENT_SHOTS * len(self.seats):
                self.first_bearings_deg = tuple(self.bearing_deg(other) or 0 for other in self.seats)


def _from_a_seat(play: Play) -> bool:
    if play.shot is None or not isinstance(play.board, CarromBoard):
        return play.shot is not None
    return abs(max(map(abs, play.shot.disc.at_mm)) - sum(play.board.base_lines_mm) / 2) < BASE_REACH_MM


def _turns(plays: Sequence[Play], shots_apart: int = 1) -> Counter[int]:
    """How often the shooter's place moved on by each number of quadrants."""
    return Counter(
        _quadrant(later.shot.bearing_deg - play.shot.bearing_deg)
        for play, later in zip(plays, plays[shots_apart:], strict=False)
        if play.shot and later.shot and play.view == later.view
    )


def _evenly(players: int) -> tuple[float, ...]:
    return tuple(360 * seat / players for seat in range(players))


def _step(plays: Sequence[Play], usual: int) -> int:
    """A mirrored picture reverses the order of play, as do some households."""
    turns = _turns(plays)
    return -usual if turns[-usual % 4] > turns[usual % 4] else usual


def _players_given(script: Script, allowed: Sequence[int]) -> int | None:
    return next((count for count in (script.setup.players, len(script.names.names)) if count in allowed), None)


def crokinole_seating(script: Script, rules: CrokinoleRules) -> Seating:
    plays = script.plays[:TELLING_SHOTS]
    own_turns = _turns(plays, shots_apart=2)
    players = 3 if rules.sides == 3 else _players_given(script, (2, 4)) or (4 if own_turns[2] > own_turns[0] else 2)
    shots = [play.shot for play in plays if play.shot]
    seen = Counter([shot.disc.colour for shot in shots] + [d.colour for shot in shots[:1] for d in shot.before])
    usual = [colour for colour, _ in seen.most_common() if colour in CROKINOLE_COLOURS][: rules.sides]
    colours = list(dict.fromkeys([*(colour for colour in seen if colour in usual), *CROKINOLE_COLOURS]))[: rules.sides]
    step = _step(plays, 1) if players == 4 else 1
    if players == 3 and len({shot.disc.colour for shot in shots}) > 1:
        first, second = (_mean_deg(s.bearing_deg for s in shots if s.disc.colour is c) for c in colours[:2])
        if (second - first) % 360 > 180:
            colours[1:] = colours[2], colours[1]
        order = Counter(
            (colours.index(later.disc.colour) - colours.index(shot.disc.colour)) % 3
            for shot, later in pairwise(shot for shot in shots if shot.disc.colour in colours)
        )
        step = -1 if order[2] > order[1] else 1
    added_first = next((index for index, play in enumerate(plays) if play.shot), 0)
    turn = sum(play.added is not None for play in plays[:added_first]) * step % rules.sides
    return Seating(_evenly(players), rules.sides, step, tuple(colours[-turn:] + colours[:-turn]))


def carrom_seating(script: Script, rules: CarromRules) -> Seating:
    plays = [play for play in script.plays[:TELLING_SHOTS] if _from_a_seat(play)]
    bearings = [play.shot.bearing_deg for play in plays if play.shot and play.view == plays[0].view]
    strokes = Counter(_quadrant(bearing - bearings[0]) for bearing in bearings)
    turns = _turns(plays)
    sideways = turns[1] + turns[3]
    alone = rules.style is Style.POINTS
    players = _players_given(script, (2, 3, 4) if alone else (2, 4))
    if players is None and sideways > turns[2]:
        # Two players may sit side by side, which shows once the turn comes back.
        players = len(strokes) if alone or (len(strokes) == 2 and sideways > 1) else 4
    players = max(2, players or 2)
    busiest = dict.fromkeys([0, *(quadrant for quadrant, _ in strokes.most_common()), 2, 1, 3])
    offsets_deg = tuple(quadrant * QUADRANT_DEG for quadrant in sorted(list(busiest)[:players]))
    return Seating(offsets_deg, players if alone else 2, _step(plays, -1))
