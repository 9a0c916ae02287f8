"""From the tables to the seeds of a knockout, with those who shared a pool kept apart."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from flickref.club.bracket import lines_of_draw

Cost = tuple[int, int, int, int]


def seeded(ranked: Sequence[int], pool_of: Mapping[int, int]) -> tuple[int, ...]:
    """The qualifiers, who are given best first, in the order of their seeds.

    Two seeds are swapped for as long as that improves the draw. What matters most comes first:
    1. Pool-mates don't meet in the first round.
    2. Each keeps the place that they earned: a pool's winner their own seed, and a runner-up a runner-up's.
    3. Pool-mates meet late.
    4. The order is that of `ranked`.
    Only those of the same place ever swap a bye.
    """
    count, order = len(ranked), lines_of_draw(len(ranked))
    line_of = {seed: line for line, seed in enumerate(order)}
    has_bye = [order[line_of[seed] ^ 1] >= count for seed in range(count)]
    places, pools, seen = [], defaultdict(list), Counter[int]()
    for rank, entrant in enumerate(ranked):
        places.append(seen[pool_of[entrant]] or -1 - rank)  # each pool's winner has a place of their own
        seen[pool_of[entrant]] += 1
        pools[pool_of[entrant]].append(rank)
    seed_of = list(range(count))  # by rank

    def cost(*ranks: int) -> Cost:
        at_once = displaced = early = moved = 0
        for rank in ranks:
            seed = seed_of[rank]
            for mate in pools[pool_of[ranked[rank]]]:
                if meet_in_round := (line_of[seed] ^ line_of[seed_of[mate]]).bit_length():
                    at_once += meet_in_round == 1
                    early += (len(order) >> meet_in_round) ** 2
            displaced += count - min(rank, seed) if places[seed] != places[rank] else 0
            moved += abs(seed - rank) * (count - rank)
        return at_once, displaced, early, moved

    improved = len(pools) > 1
    while improved:
        improved = False
        for one, other in reversed(list(combinations(range(count), 2))):  # the lowest seeds move first
            if has_bye[seed_of[one]] == has_bye[seed_of[other]] or places[one] == places[other]:
                before = cost(one, other)
                seed_of[one], seed_of[other] = seed_of[other], seed_of[one]
                if cost(one, other) < before:
                    improved = True
                else:
                    seed_of[one], seed_of[other] = seed_of[other], seed_of[one]
    return tuple(ranked[rank] for rank in sorted(range(count), key=seed_of.__getitem__))
