"""A seeded knockout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Tie:
    """One place in the bracket. An entrant is None while an earlier tie is open, and in a bye."""

    round: int  # from 1
    slot: int  # from the top, from 0
    entrants: tuple[int | None, int | None]
    winner: int | None
    bye: bool = False


def bracket(seeds: Sequence[int], winner_of: Callable[[int, int, int, int], int | None]) -> list[list[Tie]]:
    """The ties of each round. `winner_of` takes a round, a slot, and its two entrants, the better seed first."""
    left = [seeds[seed] if seed < len(seeds) else None for seed in lines_of_draw(len(seeds))]
    rounds: list[list[Tie]] = []
    while len(left) > 1:
        ties = []
        for slot, (one, other) in enumerate(zip(left[::2], left[1::2], strict=True)):
            if one is None or other is None:
                ties.append(Tie(len(rounds) + 1, slot, (one, other), None if rounds else one, bye=not rounds))
            else:
                winner = winner_of(len(rounds) + 1, slot, *sorted((one, other), key=seeds.index))
                ties.append(Tie(len(rounds) + 1, slot, (one, other), winner))
        rounds.append(ties)
        left = [tie.winner for tie in ties]
    return rounds


def lines_of_draw(entrants: int) -> list[int]:
    """The seed, from 0, on each line of a bracket. The best two meet last, and seeds past the entrants are byes."""
    order = [0]
    while len(order) < entrants:
        order = [seed for better in order for seed in (better, 2 * len(order) - 1 - better)]
    return order


def round_title(ties: int) -> str:
    return {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}.get(ties, f"Last {2 * ties}")
