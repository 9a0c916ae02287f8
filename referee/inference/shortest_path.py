"""The cheapest path through a run of choices, and how much dearer the other choices would have been at each step."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, Generic, Protocol, TypeVar

from referee.model.recent import Reusable

NARROW_BEAM, WIDE_BEAM = 3.0, 12.0  # a path that is this far behind the best is given up
BEAM_STATES = 16
SURPRISE = 2.0  # a step that costs this much may be cheaper on a path that the narrow beam gave up
SURPRISE_STEPS = 26  # how far from it that path may have branched off: a long round
DIGITS, ROUNDING = 12, 1e-9  # so that the order in which costs are added up decides nothing
REUSED_LAYERS = 3000


class Labelled(Protocol):
    @property
    def call(self) -> Hashable:
        """What a person is shown of this choice. Choices with the same call are no rivals."""


State = TypeVar("State", bound=Hashable)
Choice = TypeVar("Choice", bound=Labelled)
Choice_co = TypeVar("Choice_co", bound=Labelled, covariant=True)


class Room:
    """The most that a choice may cost and still be in the beam. It shrinks while choices are being given."""

    left = inf


class Lattice(Protocol[State, Choice_co]):
    @property
    def start(self) -> State: ...

    def choices(self, state: State, index: int, room: Room) -> Iterable[tuple[float, Choice_co | None, State]]:
        """Each (cost, choice, next state), and never none at all. Those that there is no room for may be left out."""

    def final_cost(self, state: State) -> float: ...

    def inputs(self, states: Iterable[State], index: int) -> object:
        """All that the choices from these states depend on, so that a later search may reuse them; or None."""


@dataclass(frozen=True)
class Decision(Generic[State, Choice]):
    choice: Choice | None
    state: State  # that it led to
    cost: float
    margin: float  # to the cheapest path that chose None here, or if this one did, that chose anything else
    rival: Choice | None  # the choice with another call, on the cheapest path that has one
    rival_margin: float


def cheapest_path(lattice: Lattice[State, Choice], steps: int) -> list[Decision[State, Choice]]:
    """Viterbi's search. Most play is plain, so the beam is narrow, and is widened round whatever was surprising."""
    path = _search(lattice, [NARROW_BEAM] * steps)
    surprises = [step for step, decision in enumerate(path) if decision.cost > SURPRISE]
    if path and lattice.final_cost(path[-1].state) > SURPRISE:
        surprises.append(steps)
    if not surprises:
        return path
    near = {step + offset for step in surprises for offset in range(-SURPRISE_STEPS, SURPRISE_STEPS)}
    return _search(lattice, [WIDE_BEAM if step in near else NARROW_BEAM for step in range(steps)])


def _layer(
    lattice: Lattice[State, Choice], costs: dict[State, float], step: int, beam: float
) -> tuple[list[tuple[State, float, Choice | None, State]], dict[State, float]]:
    """The edges that are within the beam at one step, and the costs of the states that go on to the next."""
    edges: list[tuple[State, float, Choice | None, State]] = []
    reached: dict[State, float] = {}
    limit, room = inf, Room()
    for state, so_far in costs.items():
        room.left = limit - so_far
        for cost, choice, following in lattice.choices(state, step, room):
            total = so_far + cost
            if total <= limit:
                edges.append((state, cost, choice, following))
                reached[following] = min(total, reached.get(following, inf))
                limit = min(limit, total + beam + ROUNDING)
                room.left = limit - so_far
    best_first = sorted(reached.items(), key=lambda each: each[1])[:BEAM_STATES]
    return edges, {state: round(total - best_first[0][1], DIGITS) for state, total in best_first if total <= limit}


_recent_layers = Reusable[Any](REUSED_LAYERS)


def _search(lattice: Lattice[State, Choice], beams: Sequence[float]) -> list[Decision[State, Choice]]:
    costs = {lattice.start: 0.0}  # of reaching each state, over that of the cheapest, which comes first
    layers = []
    for step, beam in enumerate(beams):
        if (inputs := lattice.inputs(costs, step)) is None:
            edges, following_costs = _layer(lattice, costs, step, beam)
        else:
            slot = step, beam, *costs.items()
            known = _recent_layers.find(slot, inputs)
            edges, following_costs = known or _recent_layers.keep(slot, inputs, _layer(lattice, costs, step, beam))
        layers.append((costs, edges))
        costs = following_costs

    ahead = {state: lattice.final_cost(state) for state in costs}
    onward: list[dict[State, tuple[float, float, Choice | None, State]]] = []
    totals: list[dict[Hashable, tuple[float, Choice | None]]] = []  # of the cheapest whole path that makes each call
    for costs, edges in reversed(layers):
        best: dict[State, tuple[float, float, Choice | None, State]] = {}
        by_call: dict[Hashable, tuple[float, Choice | None]] = {}
        for state, cost, choice, following in edges:
            if (beyond := ahead.get(following)) is not None:
                rest, call = cost + beyond, None if choice is None else choice.call
                if call not in by_call or costs[state] + rest < by_call[call][0]:
                    by_call[call] = costs[state] + rest, choice
                if state not in best or rest < best[state][0]:
                    best[state] = rest, cost, choice, following
        onward.append(best)
        totals.append(by_call)
        ahead = {state: each[0] for state, each in best.items()}

    path, state = [], lattice.start
    for best, by_call in zip(reversed(onward), reversed(totals), strict=True):
        _, cost, choice, state = best[state]
        least = by_call.pop(None if choice is None else choice.call)[0]
        without = by_call.pop(None, (inf, None))[0]
        other, rival = min(by_call.values(), key=lambda each: each[0], default=(inf, None))
        path.append(Decision(choice, state, cost, (without if choice else other) - least, rival, other - least))
    return path
