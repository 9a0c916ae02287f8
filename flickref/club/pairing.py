"""Who meets whom. Each function takes the games that have been fixed already."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from statistics import median_high

import networkx

from referee.model.teams import Meeting

NEIGHBOURS = 6  # opponents tried first for each entrant; matching all with all takes ten times as long
REPEAT_COST = 10**6  # more than any sum of the other costs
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


def swiss_round(ranked: Sequence[int], fixed: Sequence[Meeting], byes: Counter[int]) -> list[Meeting]:
    """Neighbours in the table meet, unless they have met. The bye goes to the lowest who has had fewest."""
    met, place = _times_met(fixed), {entrant: n for n, entrant in enumerate(ranked)}
    fewest = min(byes[entrant] for entrant in ranked)

    def cost(a: int, b: int) -> int:
        if b == BYE:
            return REPEAT_COST * (byes[a] - fewest) + (len(ranked) - place[a]) ** 2
        return REPEAT_COST * met[a, b] + (place[a] - place[b]) ** 2

    pairs = _matching([*ranked, BYE] if len(ranked) % 2 else ranked, cost)
    return [((a,), (b,)) for a, b in pairs if b != BYE]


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
    near, degrees = {}, Counter[int]()
    for a, b in sorted(costs, key=lambda pair: (costs[pair], pair[1] - pair[0])):
        if min(degrees[a], degrees[b]) < NEIGHBOURS:
            near[a, b] = costs[a, b]
            degrees.update((a, b))
    for edges in (near, costs):
        graph = networkx.Graph()
        graph.add_weighted_edges_from((a, b, each) for (a, b), each in edges.items())
        pairs = sorted((min(pair), max(pair)) for pair in networkx.min_weight_matching(graph))
        if len(pairs) == len(nodes) // 2 and all(costs[pair] < REPEAT_COST for pair in pairs):
            break
    return [(nodes[a], nodes[b]) for a, b in pairs]
