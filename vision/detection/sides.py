"""Parts crokinole's discs into sides, from how likely the large net thinks each two are to be of one set."""

from itertools import combinations

import numpy as np

from calibration.arrays import Array
from vision.detection.comparison import SAME_SET

SUREST = 6.0  # log odds, for or against two discs being of one set
THIRD_SET = 20.0  # what a third set costs, in log odds: one odd disc is more likely in glare
MOST_SEEDS = 24


def part_sides(looks: Array, weights: Array) -> tuple[Array, Array]:
    """Each disc's side, numbered in no order, and its chances of being of each: (discs,) and (discs, 2 or 3).

    `looks` are the net's, a row for each disc. `weights`, from 0 to 1, say how much each counts as evidence.
    A side may have no disc.
    """
    same = np.clip(SAME_SET - ((looks[:, None] - looks) ** 2).sum(axis=-1), -SUREST, SUREST)
    apart = np.linalg.norm(looks[:, None] - looks, axis=-1)
    np.fill_diagonal(same, 0)

    def worth(seeds: tuple[int, ...]) -> float:
        """The log odds of grouping the discs round these. A disc's look counts once, however many it is paired with."""
        sides = apart[:, seeds].argmin(axis=1)
        together = (sides[:, None] == sides) * weights
        by_group = (same * together).sum(axis=1) / np.maximum(together.sum(axis=1), 1)
        return float(weights @ by_group) - THIRD_SET * (len(seeds) > 2)

    surest = np.argsort(-weights)[:MOST_SEEDS].tolist()
    seeds: tuple[int, ...] = max([(surest[0],), *combinations(surest, 2)], key=worth)
    seeds = max([seeds, *((*seeds, more) for more in surest)], key=worth)
    sides = apart[:, seeds].argmin(axis=1)
    return sides, _chances(same, weights[:, None] * (sides[:, None] == np.arange(max(len(seeds), 2))))


def _chances(same: Array, members: Array) -> Array:
    """`members` is each disc's weight in each side. A side with no other disc is as likely as the rest are not."""
    others = members.sum(axis=0) - members
    known = others > 1e-3
    likeness = same @ members / np.maximum(others, 1e-3)
    best = np.where(known, likeness, -SUREST).max(axis=1, keepdims=True)
    odds = np.exp(np.where(known, likeness, -best) / 2)
    odds = np.where(known.any(axis=1, keepdims=True), odds, members > 0)
    return odds / odds.sum(axis=1, keepdims=True)
