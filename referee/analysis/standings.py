"""League tables: by points, then 20s, then head to head."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby

from referee.model.settings import RULE_SETS, Rules

Entrant = tuple[str, ...]  # a player, or a fixed pair


@dataclass(frozen=True)
class Result:
    sides: tuple[Entrant, ...]
    score: tuple[int, ...]
    twenties: tuple[int, ...] = ()
    games: tuple[int, ...] = ()  # won by each side in a best of three; they decide it in place of the score
    forfeit: bool = False


@dataclass(frozen=True)
class Standing:
    players: Entrant
    rank: int = 1  # shared by those whom nothing separates
    played: int = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    points: int = 0
    twenties: int = 0
    margin: int | None = None  # points won less points conceded, against those who are level; None if nobody is
    few_games: bool = False  # in a table of averages: under half as many as the most that anyone has played

    @property
    def average(self) -> float:
        """Points in a game."""
        return self.points / max(1, self.played)

    @property
    def average_twenties(self) -> float:
        return self.twenties / max(1, self.played)

    @property
    def share_won(self) -> float:
        """A draw counts as half a win."""
        return (self.won + self.drawn / 2) / max(1, self.played)


def scoring_name(rules: Rules) -> str:
    """A name that two matches share only if their points can be added."""
    usual = RULE_SETS.get(rules.name.removesuffix(" (house)"))
    if usual and (usual.rounds, usual.target) == (rules.rounds, rules.target):
        return rules.name
    if rules.target:
        race = f"{rules.name}-race-{rules.target}"
        return race if race in RULE_SETS else f"{rules.name}, to {rules.target}"
    return f"{rules.name}, {rules.rounds} rounds" if rules.rounds > 1 else rules.name


def standings(
    results: Sequence[Result], pairs: bool = False, by_average: bool = False, by_wins: bool = False
) -> tuple[Standing, ...]:
    """Each partner is credited with the side's result, unless the table is one of `pairs`."""
    records = _records(results, pairs)

    def margins(level: Set[Entrant]) -> dict[Entrant, int]:
        return {entrant: _points_against(records[entrant], level, pairs) for entrant in level}

    return ranked([_standing(entrant, own) for entrant, own in records.items()], margins, by_average, by_wins)


def ranked(
    lines: Sequence[Standing], margins: Callable[[Set[Entrant]], Mapping[Entrant, int]], by_average: bool, by_wins: bool
) -> tuple[Standing, ...]:
    """Put the lines of a table in order. `margins` gives the head to head of some entrants who are level.

    An average of a few games says little, so those who have played under half the games come last.
    """
    most = max((line.played for line in lines), default=0)
    lines = [replace(line, few_games=by_average and 2 * line.played < most) for line in lines]

    def merit(line: Standing) -> tuple[bool | Fraction, ...]:
        counts = (2 * line.won + line.drawn if by_wins else 0, line.points, line.twenties)
        return line.few_games, *(-Fraction(count, line.played if by_average else 1) for count in counts)

    table: list[Standing] = []
    for _, group in groupby(sorted(lines, key=lambda line: (merit(line), line.players)), merit):
        level, above = {line.players: line for line in group}, len(table)
        among = margins(level.keys()) if len(level) > 1 else {}
        for entrant in sorted(level, key=lambda entrant: -among.get(entrant, 0)):
            better = sum(margin > among[entrant] for margin in among.values())
            table.append(replace(level[entrant], rank=above + 1 + better, margin=among.get(entrant)))
    return tuple(table)


def head_to_head(results: Sequence[Result], one: str, other: str) -> tuple[Standing, Standing]:
    """Two players' records in the matches in which they were on different sides."""
    met = [r for r in results if any(one in a and other in b for a in r.sides for b in r.sides if a is not b)]
    records = _records(met, pairs=False)
    first, second = (_standing((name,), records[name,]) for name in (one, other))
    return replace(first, rank=1 + (_merit(second) < _merit(first))), replace(
        second, rank=1 + (_merit(first) < _merit(second))
    )


def _merit(row: Standing) -> tuple[int, int]:
    return -row.points, -row.twenties


def _entrants(side: Entrant, pairs: bool) -> list[Entrant]:
    return [tuple(sorted(side))] if pairs else [(name,) for name in side]


def _records(results: Sequence[Result], pairs: bool) -> dict[Entrant, list[tuple[Result, int]]]:
    """Each entrant's matches, with the side that they played."""
    records = defaultdict(list)
    for result in results:
        for side, players in enumerate(result.sides):
            for entrant in (players,) if len(players) == 1 else _entrants(players, pairs):
                records[entrant].append((result, side))
    return records


def _standing(entrant: Entrant, record: Sequence[tuple[Result, int]]) -> Standing:
    deciders = [(result.games or result.score, side) for result, side in record]
    leaders = [counts.count(counts[side]) for counts, side in deciders if counts[side] == max(counts)]
    return Standing(
        entrant,
        played=len(record),
        won=leaders.count(1),
        drawn=len(leaders) - leaders.count(1),
        lost=len(record) - len(leaders),
        points=sum(result.score[side] for result, side in record),
        twenties=sum(result.twenties[side] for result, side in record if result.twenties),
    )


def _points_against(record: Iterable[tuple[Result, int]], rivals: Set[Entrant], pairs: bool) -> int:
    """Points won less points conceded, in matches against those rivals."""
    return sum(
        result.score[side] - result.score[other]
        for result, side in record
        for other, players in enumerate(result.sides)
        if other != side and not rivals.isdisjoint(_entrants(players, pairs))
    )
