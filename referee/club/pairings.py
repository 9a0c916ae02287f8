"""Who plays whom on which board. For someone who comes late or leaves early, ask again with who is here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from random import Random

from referee.club.standings import Entrant

Sides = tuple[Entrant, Entrant]

SHUFFLES = 60  # arrangements tried for a sitting; a club's worth of players needs far fewer to find a good one
SAME_PARTNER_COST = 4  # against 1 for meeting the same opponent again


@dataclass(frozen=True)
class Pairing:
    board: int  # from 1
    sides: Sides


Schedule = tuple[tuple[Pairing, ...], ...]  # the games of each sitting


def round_robin(entrants: Sequence[Entrant], boards: int, played: Sequence[Sequence[Entrant]] = ()) -> Schedule:
    """The sittings in which every two entrants who have not met do so."""
    met = {frozenset(map(frozenset, sides)) for sides in played}
    due = [sides for sides in _circle(entrants) if frozenset(map(frozenset, sides)) not in met]
    rng = Random(0)
    # The circle's order fills every board on a fresh night. After a change, another order may need fewer sittings.
    orders = [due, *(rng.sample(due, len(due)) for _ in range(SHUFFLES if played else 0))]
    return min((_sittings(order, boards) for order in orders), key=len)


def rotate_partners(
    players: Sequence[str], boards: int, games: int, played: Sequence[Sequence[Entrant]] = ()
) -> Schedule:
    """Doubles for `games` sittings. Those who have played least go on, with the partners that they have had least."""
    history, rng = [(sides[0], sides[1]) for sides in played], Random(len(played))
    seats = 4 * min(boards, len(players) // 4)
    schedule = []
    for _ in range(games if seats > 0 else 0):
        turns = Counter(name for sides in history for side in sides for name in side)
        partnered = Counter[frozenset[str]]()
        for sides in history:
            partnered.update({frozenset(side): SAME_PARTNER_COST for side in sides})
        faced = Counter(frozenset(pair) for sides in history for pair in product(*sides))
        tries = (sorted(rng.sample(players, len(players)), key=turns.__getitem__)[:seats] for _ in range(SHUFFLES))
        options = (
            [_best_sides(four, partnered, faced) for four in _fours(rng.sample(names, seats))] for names in tries
        )
        sitting = [sides for _, sides in min(options, key=lambda games: sum(cost for cost, _ in games))]
        history += sitting
        schedule.append(_on_boards(sitting))
    return tuple(schedule)


def _circle(entrants: Sequence[Entrant]) -> Iterator[Sides]:
    """Every meeting once, by the circle method: one entrant stays put while the rest move round."""
    ring: list[Entrant | None] = [*[None] * (len(entrants) % 2), *entrants]
    for turn in range(len(ring) - 1):
        for one, other in zip(ring[: len(ring) // 2], reversed(ring), strict=False):
            if one and other:
                yield (other, one) if turn % 2 else (one, other)
        ring.insert(1, ring.pop())


def _sittings(games: Sequence[Sides], boards: int) -> Schedule:
    sittings: list[list[Sides]] = []
    for sides in games:
        free = (s for s in sittings if len(s) < boards and not any(side in game for game in s for side in sides))
        if (sitting := next(free, None)) is None:
            sittings.append([sides])
        else:
            sitting.append(sides)
    return tuple(map(_on_boards, sittings))


def _on_boards(games: Sequence[Sides]) -> tuple[Pairing, ...]:
    return tuple(Pairing(board, sides) for board, sides in enumerate(games, 1))


def _fours(names: Sequence[str]) -> list[Sequence[str]]:
    return [names[start : start + 4] for start in range(0, len(names), 4)]


def _best_sides(
    four: Sequence[str], partnered: Counter[frozenset[str]], faced: Counter[frozenset[str]]
) -> tuple[int, Sides]:
    ways = [
        (pair, tuple(name for name in four if name not in pair)) for pair in combinations(four, 2) if four[0] in pair
    ]
    return min(
        (sum(partnered[frozenset(side)] for side in sides) + sum(faced[frozenset(p)] for p in product(*sides)), sides)
        for sides in ways
    )
