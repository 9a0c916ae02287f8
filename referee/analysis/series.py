"""The best of three games, as the ICF Laws play a match."""

from collections.abc import Sequence

from referee.analysis.standings import Result
from referee.model.settings import CarromRules, Rules, Style

GAMES_TO_WIN = 2


def is_best_of_three(rules: Rules) -> bool:
    return isinstance(rules, CarromRules) and rules.style is Style.ICF


def combined(games: Sequence[Result]) -> Result:
    """The games between two sides as one result: won by games, with the points of them all."""
    sides = games[0].sides
    points = [
        [dict(zip(map(frozenset, g.sides), g.score, strict=True)).get(frozenset(s), 0) for s in sides] for g in games
    ]
    won = tuple(sum(game[side] == max(game) > min(game) for game in points) for side in range(len(sides)))
    return Result(sides, tuple(map(sum, zip(*points, strict=True))), games=won)
