"""How a practice went: open 20s in crokinole, clearing the board in carrom, or the tries at a drill."""

from dataclasses import dataclass

from referee.analysis.drills.attempts import attempts
from referee.analysis.shots.kinds import scored
from referee.analysis.shots.rates import Rate
from referee.model.board import Game
from referee.model.match import Match


@dataclass(frozen=True)
class Practice:
    tries: int
    made: int  # 20s, strokes that pocketed a coin, or tries that met a drill's goal
    streak: int  # made in a row, up to now
    best_streak: int
    fewest_strokes: int | None  # that cleared a carrom board

    @property
    def rate(self) -> float | None:
        return self.made / self.tries if self.tries else None


def practice(match: Match) -> Practice:
    made = [each.made for each in attempts(match) if each.counts] if match.drill else list(map(scored, match.shots))
    streak = best_streak = 0
    for was_made in made:
        streak = streak + 1 if was_made else 0
        best_streak = max(best_streak, streak)
    whole = (round_ for round_ in match.rounds if round_.finished and not (round_.partial or any(round_.coins_left)))
    strokes = [len(round_.shots) for round_ in whole if round_.shots and match.game is Game.CARROM and not match.drill]
    return Practice(len(made), sum(made), streak, best_streak, min(strokes, default=None))


def practice_score(match: Match) -> str:
    """The one score that people are shown for a practice: "80%", or "1/2" while the tries are too few for that."""
    figures = practice(match)
    percent = Rate(figures.made, figures.tries).percent
    return f"{figures.made}/{figures.tries}" if percent is None else f"{percent}%"
