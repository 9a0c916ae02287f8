"""Who meets whom. Each function takes the games that have been fixed already."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, combinations, product
from statistics import median_high

from flickref.club.matching import REPEAT_COST, Edge, cheapest_matching, matching_that_leaves
from referee.model.teams import Meeting

LOOK_AHEAD_CHOICES = 500  # possible games times rounds, in a Swiss's look ahead; more would take seconds
BYE = -1


def round_robin(entrants: Sequence[int], fixed: Sequence[Meeting], games: int = 0) -> list[list[Meeting]]:
    """Rounds in which each entrant meets all the others, or with `games` that many of them. Nobody meets twice."""
    met = _times_met(fixed)
    rounds: list[list[Meeting]] = [[((a,), (b,)) for a, b in pairs if not met[a, b]] for pairs in _circle(entrants)]
    if not 0 < games < len(entrants) - 1:
        return rounds
    due = _games_due(entrants, fixed, games)
    rounds = rounds[:games] if all(due[entrant] == games for entrant in entrants) else []
    for round_ in rounds:
        met += _times_met(round_)
        due.subtract(_players(round_))
    while True:
        waiting = sorted((entrant for entrant in entrants if due[entrant] > 0), key=lambda entrant: -due[entrant])
        pairs = _matching(waiting, lambda a, b: None if met[a, b] else -(due[a] ** 2) - due[b] ** 2)  # noqa: B023
        if not pairs:
            return rounds
        rounds.append([((a,), (b,)) for a, b in pairs])
        met += _times_met(rounds[-1])
        due.subtract(_players(rounds[-1]))


def swiss_round(ranked: Sequence[int], fixed: Sequence[Meeting], byes: Counter[int], later: int) -> list[Meeting]:
    """Neighbours in the table meet, unless they have met or that would force a rematch in the `later` rounds.

    The bye goes to the lowest of those who have had fewest.
    """
    met, fewest = _times_met(fixed), min(byes[entrant] for entrant in ranked)
    nodes = [*ranked, BYE] if len(ranked) % 2 else ranked
    costs = {
        (a, b): REPEAT_COST * met[nodes[a], nodes[b]] + (b - a) ** 2
        for a, b in combinations(range(len(nodes)), 2)
        if nodes[b] != BYE or byes[nodes[a]] == fewest
    }
    fresh = {edge: cost for edge, cost in costs.items() if cost < REPEAT_COST}
    spares = range(_look_ahead(fresh, nodes, later), 0, -1)
    far_sighted = (matching_that_leaves(spare, fresh, len(nodes)) for spare in spares)
    pairs = next(filter(None, far_sighted), None) or cheapest_matching(costs, len(nodes))
    return [((nodes[a],), (nodes[b],)) for a, b in pairs if nodes[b] != BYE]


def _look_ahead(unplayed: Collection[Edge], nodes: Sequence[int], later: int) -> int:
    """How many of a Swiss's later rounds to keep free of rematches when this one is paired."""
    opponents = Counter(chain.from_iterable(unplayed))
    fewest = min(opponents[node] for node in range(len(nodes)))
    if 2 * (fewest - later) >= len(nodes):  # while each has half the field left to meet, a round always exists (Dirac)
        return 0
    return max(0, min(later, fewest - 1, LOOK_AHEAD_CHOICES // max(1, len(unplayed)) - 1))


def rotating_partners(entrants: Sequence[int], fixed: Sequence[Meeting], games: int) -> list[list[Meeting]]:
    """Rounds of doubles, each with the partners, and then the opponents, that the players have had least."""
    due, met = _games_due(entrants, fixed, games), _times_met(fixed)
    partnered = _partnerships(fixed)
    rounds: list[list[Meeting]] = []
    while len(waiting := sorted((e for e in entrants if due[e] > 0), key=lambda entrant: -due[entrant])) >= 4:
        playing = waiting[: len(waiting) // 4 * 4]
        teams = _matching(playing, lambda a, b: REPEAT_COST * partnered[a, b] + met[a, b])  # noqa: B023
        pairs = _matching(range(len(teams)), lambda a, b: sum(met[p] for p in product(teams[a], teams[b])))  # noqa: B023
        rounds.append([(teams[a], teams[b]) for a, b in pairs])
        met += _times_met(rounds[-1])
        partnered += _partnerships(rounds[-1])
        due.subtract(playing)
    return rounds


def _circle(entrants: Sequence[int]) -> Iterator[list[tuple[int, int]]]:
    """Every meeting once, by the circle method: one entrant stays put while the rest move round."""
    ring = [BYE, *entrants] if len(entrants) % 2 else list(entrants)
    for _ in range(len(ring) - 1):
        yield [pair for pair in zip(ring[: len(ring) // 2], reversed(ring), strict=False) if BYE not in pair]
        ring.insert(1, ring.pop())


def _games_due(entrants: Sequence[int], fixed: Sequence[Meeting], games: int) -> Counter[int]:
    """Someone who came late gets at most one game more than most have left, so that the evening ends on time."""
    played = Counter(_players(fixed))
    due = [max(0, games - played[entrant]) for entrant in entrants]
    most = median_high(due) + 1 if due else 0
    return Counter({entrant: min(each, most) for entrant, each in zip(entrants, due, strict=True)})


def _players(meetings: Sequence[Meeting]) -> list[int]:
    return [entrant for meeting in meetings for team in meeting for entrant in team]


def _times_met(meetings: Sequence[Meeting]) -> Counter[tuple[int, int]]:
    return Counter(pair for one, other in meetings for pair in (*product(one, other), *product(other, one)))


def _partnerships(meetings: Sequence[Meeting]) -> Counter[tuple[int, ...]]:
    return Counter(pair for meeting in meetings for team in meeting for pair in (team, team[::-1]))


def _matching(nodes: Sequence[int], cost: Callable[[int, int], int | None]) -> list[tuple[int, int]]:
    """As many pairs as can be, at the least cost, each in the order of `nodes`. A cost of None forbids a pair."""
    costs = {
        (a, b): each for a, b in combinations(range(len(nodes)), 2) if (each := cost(nodes[a], nodes[b])) is not None
    }
    return [(nodes[a], nodes[b]) for a, b in cheapest_matching(costs, len(nodes))]
