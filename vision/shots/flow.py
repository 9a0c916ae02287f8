"""The cheapest way to send discs of several sets through a network of sightings: a minimum-cost flow."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import coo_array

from calibration.camera import Array

OUTSIDE = -1  # the node from which any number of discs may come, and to which any number may go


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
    scarce: Array  # masks the edges of which only `most_scarce` may be used
    most_scarce: int

    def solve(self, banned: Array | None = None) -> tuple[Array, float]:
        """The indices of the edges that are used, and their cost. `banned` masks edges that may not be."""
        edges = np.arange(len(self.costs)) if banned is None else np.flatnonzero(~banned)
        if not len(edges):
            return edges, np.inf if self.supplies else 0.0
        problem = partial(milp, self.costs[edges], bounds=(0, 1), constraints=self._constraints(edges))
        result = problem(options={"presolve": False})
        # Whole discs are far slower to insist on, and nearly always what is cheapest anyway.
        if result.success and np.abs(result.x - result.x.round()).max() > 1e-6:
            result = problem(integrality=1, options={"mip_rel_gap": 1e-3})
        return (edges[result.x > 0.5], float(result.fun)) if result.success else (edges[:0], np.inf)

    def _constraints(self, edges: Array) -> LinearConstraint:
        """Rows for each node's count of discs, for each set's balance at each pass, and for the scarce edges."""
        tails, heads, sets = self.tails[edges], self.heads[edges], self.sets[edges]
        nodes, set_count = self.supplies + self.passes + self.sinks, int(self.sets.max()) + 1

        last_row = nodes + self.passes * set_count

        def is_pass(node: Array) -> Array:
            return (node >= self.supplies) & (node < self.supplies + self.passes)

        terms = [
            ((tails != OUTSIDE) & (tails < self.supplies), tails, 1),
            (heads != OUTSIDE, heads, 1),
            (is_pass(heads), nodes + (heads - self.supplies) * set_count + sets, 1),
            (is_pass(tails), nodes + (tails - self.supplies) * set_count + sets, -1),
            (self.scarce[edges], np.full(len(edges), last_row), 1),
        ]
        rows = np.concatenate([row[applies] for applies, row, _ in terms])
        columns = np.concatenate([np.flatnonzero(applies) for applies, _, _ in terms])
        signs = np.concatenate([np.full(applies.sum(), sign) for applies, _, sign in terms])
        row_numbers = np.arange(last_row + 1)
        matrix = coo_array((signs, (rows.astype(np.int32), columns.astype(np.int32))), (len(row_numbers), len(edges)))
        return LinearConstraint(
            matrix, row_numbers < self.supplies, np.append(row_numbers[:-1] < nodes, self.most_scarce)
        )
