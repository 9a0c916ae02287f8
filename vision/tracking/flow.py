"""The cheapest way to send discs of several sets through a network of sightings: a minimum-cost flow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array

OUTSIDE = -1  # the node from which any number of discs may come, and to which any number may go

Limit = tuple[Array, float, float]  # a mask of edges, and the least and the most of them that may be used


@dataclass(frozen=True)
class Network:
    """Nodes are numbered: first the supplies, each of which sends one disc; then the passes, which send on what they
    get; then the sinks. Passes and sinks take at most one disc. Each edge is for the discs of one set.
    """

    supplies: int
    passes: int
    sinks: int
    tails: Array
    heads: Array
    sets: Array
    costs: Array

    def solve(self, limits: Sequence[Limit] = ()) -> tuple[Array, float]:
        """The indices of the edges that are used, and their cost, which is infinite if the limits can't be kept."""
        if not len(self.costs):
            return np.zeros(0, int), np.inf if any(least > 0 for _, least, _ in limits) else 0.0
        # Importing SciPy takes longer than starting the dashboard does.
        from scipy.optimize import milp
        from scipy.sparse import csc_array

        nodes, set_count = self.supplies + self.passes + self.sinks, int(self.sets.max()) + 1
        first_limit = nodes + self.passes * set_count
        terms = [
            ((self.tails != OUTSIDE) & (self.tails < self.supplies), self.tails, 1),
            (self.heads != OUTSIDE, self.heads, 1),
            (self._is_pass(self.heads), nodes + (self.heads - self.supplies) * set_count + self.sets, 1),
            (self._is_pass(self.tails), nodes + (self.tails - self.supplies) * set_count + self.sets, -1),
            *((mask, np.full(len(mask), row), 1) for row, (mask, _, _) in enumerate(limits, first_limit)),
        ]
        signs, rows, columns = np.hstack(
            [(np.full(mask.sum(), sign), rows[mask], np.flatnonzero(mask)) for mask, rows, sign in terms]
        )
        sums = csc_array((signs, (rows, columns)), (first_limit + len(limits), len(self.costs)))
        least = np.concatenate([np.arange(first_limit) < self.supplies, [each[1] for each in limits]])
        most = np.concatenate([np.arange(first_limit) < nodes, [each[2] for each in limits]])
        # Whole discs are far slower to insist on, and nearly always what is cheapest anyway.
        for whole in (0, 1):
            options = {"presolve": bool(whole)}
            shares = milp(
                self.costs, integrality=whole, bounds=(0, 1), constraints=(sums, least, most), options=options
            ).x
            if shares is None:
                return np.zeros(0, int), np.inf
            if np.allclose(shares, shares.round(), atol=1e-6):
                break
        used = np.flatnonzero(shares.round())
        return used, float(self.costs[used].sum())

    def _is_pass(self, nodes: Array) -> Array:
        return (nodes >= self.supplies) & (nodes < self.supplies + self.passes)
