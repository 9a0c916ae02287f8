"""How each player played. Everything is a count, so that matches add up and each rate can show what it rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from math import cos, radians, sin

from referee.analysis.shots.kinds import Try, scored, tries
from referee.model.board import Game, Point
from referee.model.match import JudgedShot, Match, Round

BOTTOM_DEG = 90  # a map shows every shot from the seat at the bottom


@dataclass(frozen=True)
class Tally:
    shots: int = 0
    invalid: int = 0
    twenties: int = 0
    open_tries: int = 0
    open_twenties: int = 0
    takeout_tries: int = 0  # shots with an opposing disc in play
    takeouts: int = 0  # doubles and triples included
    double_takeouts: int = 0
    triple_takeouts: int = 0
    takeout_twenties: int = 0
    rounds: int = 0  # seen from start to end
    perfect_rounds: int = 0
    hammer_rounds: int = 0
    holds: int = 0
    steal_rounds: int = 0  # those without the hammer
    steals: int = 0
    pocketing_strokes: int = 0
    coins: int = 0
    longest_run: int = 0  # own coins pocketed in one turn
    queens: int = 0
    boards: int = 0  # begun, so with a queen to win

    def __add__(self, other: "Tally") -> "Tally":
        sums = {f.name: getattr(self, f.name) + getattr(other, f.name) for f in fields(self)}
        return Tally(**sums | {"longest_run": max(self.longest_run, other.longest_run)})


@dataclass(frozen=True)
class Figure:
    label: str
    count: int
    of: int | None = None  # for a rate


@dataclass(frozen=True)
class Trace:
    start_mm: Point
    stop_mm: Point | None  # None if the disc left the surface, and in carrom
    valid: bool
    scored: bool  # a 20 or an own coin
    coin_mm: Point | None = None  # where the coin lay that a carrom stroke went for


def total(tallies: Iterable[Tally]) -> Tally:
    return sum(tallies, Tally())


def tallies(match: Match) -> tuple[Tally, ...]:
    """One for each seat. In doubles, both partners have the side's holds and steals."""
    return tuple(total(_tally(round_, seat.id, seat.side) for round_ in match.rounds) for seat in match.seats)


def figures(tally: Tally, game: Game) -> tuple[Figure, ...]:
    """A rate is over the chances that there were. One with no chances, or a count of nothing, is left out."""
    if game is Game.CARROM:
        every = [
            Figure("Strokes that pocketed a coin", tally.pocketing_strokes, tally.shots),
            Figure("Coins pocketed", tally.coins),
            Figure("Most coins in one turn", tally.longest_run),
            Figure("Queens covered", tally.queens, tally.boards),
            Figure("Fouls", tally.invalid, tally.shots),
        ]
    else:
        every = [
            Figure("20s", tally.twenties, tally.shots),
            Figure("Open 20s", tally.open_twenties, tally.open_tries),
            Figure("Takeouts", tally.takeouts, tally.takeout_tries),
            Figure("Double takeouts", tally.double_takeouts),
            Figure("Triple takeouts", tally.triple_takeouts),
            Figure("Takeouts that made a 20", tally.takeout_twenties),
            Figure("Rounds won, with the last shot", tally.holds, tally.hammer_rounds),
            Figure("Rounds won or tied, without the last shot", tally.steals, tally.steal_rounds),
            Figure("Rounds with nothing but 20s", tally.perfect_rounds),
            Figure("Invalid shots", tally.invalid, tally.shots),
        ]
    return tuple(figure for figure in every if (figure.count if figure.of is None else figure.of))


def shot_map(match: Match, seat: int, known_tries: Sequence[Try] | None = None) -> tuple[Trace, ...]:
    """In carrom, it holds the strokes that went for a coin. `known_tries` are the match's, if they are at hand."""
    coins_mm = {}
    if match.game is Game.CARROM:
        coins_mm = {each.shot: each.coin_mm for each in (tries(match) if known_tries is None else known_tries)}
    traces = []
    for shot in match.shots:
        if shot.seat == seat and (seen := shot.observed):
            turn_deg = BOTTOM_DEG - (shot.seat_deg or 0)
            start_mm = _turned(seen.disc.at_mm, turn_deg)
            if match.game is Game.CROKINOLE:
                stop_mm = next((_turned(disc.at_mm, turn_deg) for disc in seen.after if disc.id == seen.disc.id), None)
                traces.append(Trace(start_mm, stop_mm, shot.valid, scored(shot)))
            elif coin_mm := coins_mm.get(shot.id):
                traces.append(Trace(start_mm, None, shot.valid, scored(shot), coin_mm))
    return tuple(traces)


def _turned(at_mm: Point, by_deg: float) -> Point:
    x, y = cos(radians(by_deg)), sin(radians(by_deg))
    return at_mm[0] * x - at_mm[1] * y, at_mm[0] * y + at_mm[1] * x


def _twenties(shot: JudgedShot) -> int:
    return shot.twenties[shot.side] if shot.twenties else 0


def _longest_run(shots: Sequence[JudgedShot], seat: int) -> int:
    turns = (turn for shooter, turn in groupby(shots, lambda shot: shot.seat) if shooter == seat)
    return max((sum(shot.own_pocketed for shot in turn) for turn in turns), default=0)


def _tally(round_: Round, seat: int, side: int) -> Tally:
    shots = [shot for shot in round_.shots if shot.seat == seat]
    whole = bool(round_.shots) and round_.finished and not round_.partial
    with_hammer, without = whole and round_.hammer == side, whole and round_.hammer not in (None, side)
    best_other = max((points for other, points in enumerate(round_.totals) if other != side), default=0)
    return Tally(
        shots=len(shots),
        invalid=sum(not shot.valid for shot in shots),
        twenties=sum(map(_twenties, shots)),
        open_tries=sum(shot.open_try for shot in shots),
        open_twenties=sum(shot.open_try and _twenties(shot) > 0 for shot in shots),
        takeout_tries=sum(shot.had_to_hit for shot in shots),
        takeouts=sum(shot.takeouts > 0 for shot in shots),
        double_takeouts=sum(shot.takeouts == 2 for shot in shots),
        triple_takeouts=sum(shot.takeouts >= 3 for shot in shots),
        takeout_twenties=sum(shot.takeouts > 0 and _twenties(shot) > 0 for shot in shots),
        rounds=int(whole),
        perfect_rounds=int(whole and not round_.doubts and bool(shots) and all(map(_twenties, shots))),
        hammer_rounds=int(with_hammer),
        holds=int(with_hammer and round_.totals[side] > best_other),
        steal_rounds=int(without),
        steals=int(without and round_.totals[side] >= best_other and round_.awarded[side] > 0),
        pocketing_strokes=sum(shot.own_pocketed > 0 for shot in shots),
        coins=sum(shot.own_pocketed for shot in shots),
        longest_run=_longest_run(round_.shots, seat),
        boards=int(bool(round_.shots and round_.coins_left)),
        queens=sum(shot.covered for shot in shots),
    )
