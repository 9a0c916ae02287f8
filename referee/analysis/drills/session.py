"""How a drill is going: its tries, how each one missed, and which way they lean."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from math import log, sqrt
from statistics import mean, stdev

from referee.analysis.drills.attempts import TRIES, Attempt, attempts, situation_of
from referee.analysis.drills.misses import PLAIN_MISS_MM, Miss, miss_of
from referee.analysis.shots.motion import launch, measured_slowing_mm_s2
from referee.model.board import Board
from referee.model.drill import Drill
from referee.model.match import Match

FEWEST_FOR_BIAS, BIAS_SIGMAS = 4, 2.3  # for ten tries, a margin this wide holds the truth 19 times in 20
SLOWING_STEP = 1.05  # the slowing is rounded by this factor, so that each new try doesn't work out the others again


@dataclass(frozen=True)
class Session:
    attempts: tuple[Attempt, ...]
    misses: dict[int, Miss]  # by the shot's id, for each try whose flick was measured

    @property
    def tries(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.counts]

    @property
    def made(self) -> int:
        return sum(attempt.made for attempt in self.attempts)

    @property
    def is_over(self) -> bool:
        return len(self.tries) >= TRIES

    @property
    def bias(self) -> str:
        """How the tries lean, the ones that were made included."""
        misses = list(self.misses.values())
        if len(misses) < FEWEST_FOR_BIAS:
            return "Too few tries to tell how you lean."
        asides = [miss.right_mm for miss in misses]
        lean_mm, margin_mm = mean(asides), max(1.0, BIAS_SIGMAS * stdev(asides) / sqrt(len(asides)))
        said = "You lean neither left nor right, as far as these tries can tell."
        if abs(lean_mm) > max(margin_mm, PLAIN_MISS_MM):
            said = f"You lean {Miss(lean_mm, 0).words}, give or take {margin_mm:.0f}."
        paces = Counter(miss.pace for each in self.tries if not each.made and (miss := self.misses.get(each.shot.id)))
        return f"{said} Too hard: {paces[1]}. Too soft: {paces[-1]}." if paces[1] or paces[-1] else said


def session(match: Match) -> Session:
    every, misses = attempts(match), {}
    slowing = measured_slowing_mm_s2((each.shot.observed for each in every if each.shot.observed), fewest_runs=1)
    rounded = slowing and SLOWING_STEP ** round(log(slowing, SLOWING_STEP))
    for attempt in every:
        if match.drill and match.board and (miss := _miss(match.drill, match.board, attempt, rounded)):
            misses[attempt.shot.id] = miss
    return Session(tuple(every), misses)


@lru_cache(maxsize=8 * TRIES)
def _miss(drill: Drill, board: Board, attempt: Attempt, slowing_mm_s2: float | None) -> Miss | None:
    flick = launch(attempt.shot.observed) if attempt.shot.observed else None
    if not (flick and attempt.placed):
        return None
    return miss_of(situation_of(drill, board, attempt.placed), attempt.placed.seat, drill.goal, flick, slowing_mm_s2)
