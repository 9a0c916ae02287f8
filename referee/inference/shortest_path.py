"""The cheapest path through a run of choices, and how much dearer the other choice would have been at each step."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from heapq import nsmallest
from math import inf
from typing import Generic, TypeVar

State = TypeVar("State", bound=Hashable)
Choice = TypeVar("Choice")

BEAM_COST = 12.0  # a path that is this far behind the best is given up
BEAM_STATES = 16


@dataclass(frozen=True)
class Decision(Generic[State, Choice]):
    choice: Choice | None
    state: State  # that it led to
    margin: float  # to the cheapest path that chose None here, or if this one did, that chose anything else


def cheapest_path(
    start: State,
    steps: int,
    choices: Callable[[State, int], Iterable[tuple[float, Choice | None, State]]],
    final_cost: Callable[[State], float],
) -> list[Decision[State, Choice]]:
    """Viterbi's search, in a beam. `choices` gives each (cost, choice, next state), and never none at all."""
    costs = {start: 0.0}
    layers = []
    for step in range(steps):
        edges = [(state, *edge) for state in costs for edge in choices(state, step)]
        reached: dict[State, float] = {}
        for state, cost, _, following in edges:
            reached[following] = min(costs[state] + cost, reached.get(following, inf))
        layers.append((costs, edges))
        limit = min(reached.values()) + BEAM_COST
        costs = {s: reached[s] for s in nsmallest(BEAM_STATES, reached, key=reached.__getitem__) if reached[s] < limit}

    ahead = {state: final_cost(state) for state in costs}
    onward: list[dict[State, tuple[float, Choice | None, State]]] = []
    margins = []
    for costs, edges in reversed(layers):
        best: dict[State, tuple[float, Choice | None, State]] = {}
        through = {True: inf, False: inf}
        for state, cost, choice, following in edges:
            if following in ahead:
                rest = cost + ahead[following]
                through[choice is None] = min(through[choice is None], costs[state] + rest)
                if state not in best or rest < best[state][0]:
                    best[state] = rest, choice, following
        onward.append(best)
        margins.append(abs(through[True] - through[False]))
        ahead = {state: rest for state, (rest, _, _) in best.items()}

    path, state = [], start
    for best, margin in zip(reversed(onward), reversed(margins), strict=True):
        _, choice, state = best[state]
        path.append(Decision(choice, state, margin))
    return path
