"""The cheapest way to send discs of several sets through a network of sightings: a minimum-cost flow."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Array
from referee.inference.linear_programme import Limits, cheapest_choice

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
    groups: Array  # (edges, groups): masks the edges of which only so many may be used
    most_of_groups: list[int]

    def solve(self, banned: Array | None = None) -> tuple[Array, float]:
        """The indices of the edges that are used, and their cost. `banned` masks edges that may not be."""
        edges = np.arange(len(self.costs)) if banned is None else np.flatnonzero(~banned)
        if not len(edges):
            return edges, np.inf if self.supplies else 0.0
        chosen = cheapest_choice(self.costs[edges].tolist(), self._limits(edges))
        return (edges[:0], np.inf) if chosen is None else (edges[chosen], float(self.costs[edges[chosen]].sum()))

    def _limits(self, edges: Array) -> Limits:
        """Sums for each node's count of discs, for each set's balance at each pass, and for each group."""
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
            *((group, np.full(len(edges), row), 1) for row, group in enumerate(self.groups[edges].T, last_row)),
        ]
        applies, rows = (np.column_stack([term[part] for term in terms]) for part in (0, 1))
        signs = np.broadcast_to([sign for _, _, sign in terms], rows.shape)
        return Limits(
            least=[float(row < self.supplies) for row in range(last_row + len(self.most_of_groups))],
            most=[*(float(row < nodes) for row in range(last_row)), *self.most_of_groups],
            starts=[0, *applies.sum(axis=1).cumsum().tolist()],
            sums=rows[applies].tolist(),
            factors=signs[applies].tolist(),
        )
