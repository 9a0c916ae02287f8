"""Least-cost matchings in a graph whose nodes are numbered from 0. The libraries are slow to import, so that waits."""

from collections import Counter
from collections.abc import Mapping

Edge = tuple[int, int]  # the lower node first

NEIGHBOURS = 6  # edges tried first for each node; matching all with all takes ten times as long
REPEAT_COST = 10**6  # of an edge that is a last resort: more than any sum of the other costs


def cheapest_matching(costs: Mapping[Edge, int], nodes: int) -> list[Edge]:
    """As many edges as can be taken with no node used twice, at little cost."""
    import networkx

    near, degrees = {}, Counter[int]()
    for a, b in sorted(costs, key=lambda edge: (costs[edge], edge[1] - edge[0])):
        if min(degrees[a], degrees[b]) < NEIGHBOURS:
            near[a, b] = costs[a, b]
            degrees.update((a, b))
    for edges in (near, costs):
        graph = networkx.Graph()
        graph.add_weighted_edges_from((a, b, cost) for (a, b), cost in edges.items())
        taken = sorted((min(edge), max(edge)) for edge in networkx.min_weight_matching(graph))
        if len(taken) == nodes // 2 and all(costs[edge] < REPEAT_COST for edge in taken):
            break
    return taken


def matching_that_leaves(spare: int, costs: Mapping[Edge, int], nodes: int) -> list[Edge]:
    """The cheapest matching of every node whose unused edges hold `spare` more such matchings. Empty if there is none.

    It is an integer programme, with a variable for each edge in each matching. Only the first matching has costs.
    """
    import numpy as np
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    edges, count = list(costs), len(costs)
    incidence = sparse.csr_array((np.ones(2 * count), (np.ravel(edges), np.arange(count).repeat(2))), (nodes, count))
    every_node_once = LinearConstraint(sparse.block_diag([incidence] * (1 + spare)), 1, 1)
    no_edge_twice = LinearConstraint(sparse.hstack([sparse.identity(count)] * (1 + spare)), 0, 1)
    objective = np.pad(list(costs.values()), (0, spare * count))
    taken = milp(objective, integrality=1, bounds=Bounds(0, 1), constraints=[every_node_once, no_edge_twice]).x
    return [] if taken is None else [edges[n] for n in np.flatnonzero(taken[:count] > 0.5)]
