"""How a practice went: open 20s in crokinole, and clearing the board in carrom."""

from dataclasses import dataclass

from referee.analysis.statistics import scored
from referee.model.board import Game
from referee.model.match import Match


@dataclass(frozen=True)
class Practice:
    tries: int
    made: int  # 20s, or strokes that pocketed a coin
    streak: int  # made in a row, up to now
    best_streak: int
    fewest_strokes: int | None  # that cleared a carrom board

    @property
    def rate(self) -> float | None:
        return self.made / self.tries if self.tries else None


def practice(match: Match) -> Practice:
    streak = best_streak = 0
    for shot in match.shots:
        streak = streak + 1 if scored(shot) else 0
        best_streak = max(best_streak, streak)
    whole = (round_ for round_ in match.rounds if round_.finished and not (round_.partial or any(round_.coins_left)))
    strokes = [len(round_.shots) for round_ in whole if round_.shots and match.game is Game.CARROM]
    return Practice(len(match.shots), sum(map(scored, match.shots)), streak, best_streak, min(strokes, default=None))


def percent_made(match: Match) -> int:
    """The one score that people are shown for a practice."""
    return round(100 * (practice(match).rate or 0))
