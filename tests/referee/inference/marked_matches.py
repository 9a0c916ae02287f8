"""Marks a judged match against the simulator's truth, in millimetres, as the checks on videos do in pixels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import dist

from referee.model.board import Colour, Point
from referee.model.match import JudgedShot, Match
from tools.simulator.players import Players

SAME_SHOT_S = 0.5
SAME_PLACE_MM = 16.0


@dataclass(frozen=True)
class TrueShot:
    t: float
    side: int  # counted from the first shooter's
    valid: bool
    earned: tuple[object, ...]  # each side's 20s if there are any, or the pieces pocketed, sorted
    discs: tuple[tuple[object, Point], ...]  # each with its side in crokinole, or its kind in carrom


def true_shots(players: Players) -> list[TrueShot]:
    """Those of play in which side 0 shoots first, with the first set of discs."""
    sides: dict[Colour, object] = {Colour.FIRST: 0, Colour.SECOND: 1, Colour.THIRD: 2}
    return [
        TrueShot(
            call.t,
            call.side,
            call.valid,
            _earned(call.twenties, call.pocketed),
            tuple((sides.get(disc.colour, disc.colour), disc.at_mm) for disc in call.discs),
        )
        for round_ in players.rounds
        for call in round_.calls
    ]


def twin(truth: Sequence[TrueShot], shot: JudgedShot) -> TrueShot | None:
    nearest = min(truth, key=lambda each: abs(each.t - shot.t), default=None)
    return nearest if nearest and abs(nearest.t - shot.t) <= SAME_SHOT_S else None


def call_is_right(true: TrueShot, shot: JudgedShot) -> bool:
    return (true.side, true.valid, true.earned) == (shot.side, shot.valid, _earned(shot.twenties, shot.pocketed))


def board_is_right(true: TrueShot, shot: JudgedShot) -> bool:
    return len(true.discs) == len(shot.discs) and all(
        any(kind in (disc.side, disc.colour) and dist(at_mm, disc.at_mm) < SAME_PLACE_MM for disc in shot.discs)
        for kind, at_mm in true.discs
    )


def marks(truth: Sequence[TrueShot], match: Match) -> Counter[str]:
    """Counts of `shots` (real or invented), right `calls` and `boards`, and `missed`, `silent` and `unsure` shots.

    A shot is silent if it is listed, is wrong or invented, and is not unsure.
    """
    counted: Counter[str] = Counter(shots=len(truth))
    found = set()
    for shot in match.shots:
        true = twin(truth, shot)
        if true is None or true in found:
            counted.update(shots=1, silent=not shot.unsure, unsure=shot.unsure)
            continue
        found.add(true)
        call, board = call_is_right(true, shot), board_is_right(true, shot)
        counted.update(calls=call, boards=board, silent=not ((call and board) or shot.unsure), unsure=shot.unsure)
    counted.update(missed=len(truth) - len(found))
    return counted


def _earned(twenties: Sequence[int], pocketed: Sequence[Colour]) -> tuple[object, ...]:
    return tuple(twenties) if any(twenties) else tuple(sorted(pocketed))
