"""The best of three games, as the ICF Laws play a match."""

from collections.abc import Sequence

from referee.analysis.standings import Result
from referee.model.settings import CarromRules, Rules, Style

GAMES_TO_WIN = 2


def is_best_of_three(rules: Rules) -> bool:
    return isinstance(rules, CarromRules) and rules.style is Style.ICF


def games_that_count(games: Sequence[Result]) -> Sequence[Result]:
    """Those up to the one that decided the match. Later ones exist only where an earlier result was corrected."""
    deciding = (count for count in range(1, len(games)) if max(_games_won(_points(games[:count]))) >= GAMES_TO_WIN)
    return games[: next(deciding, len(games))]


def combined(games: Sequence[Result]) -> Result:
    """The games between two sides, in the order of play, as one result: won by games, with the points of them all.

    A forfeit with no game after it gives up the match, so it stands for every game that the winner still needed.
    """
    games = games_that_count(games)
    points = _points(games)
    while games[-1].forfeit and max(_games_won(points)) < GAMES_TO_WIN and max(points[-1]) > min(points[-1]):
        points.append(points[-1])
    totals = tuple(map(sum, zip(*points, strict=True)))
    return Result(games[0].sides, totals, games=_games_won(points), forfeit=games[-1].forfeit)


def _points(games: Sequence[Result]) -> list[list[int]]:
    """Each game's score, with the sides in the order of the first game."""
    by_side = (dict(zip(map(frozenset, game.sides), game.score, strict=True)) for game in games)
    return [[score.get(frozenset(side), 0) for side in games[0].sides] for score in by_side]


def _games_won(points: Sequence[Sequence[int]]) -> tuple[int, ...]:
    return tuple(sum(game[side] == max(game) > min(game) for game in points) for side in range(len(points[0])))
