import numpy as np

from models_zoo.nn.kernels import Array, serial


@serial
def greedy_matching(order: Array, sources: Array, targets: Array, nodes: int) -> tuple[Array, ...]:
    """Takes each arc, in order, whose ends are both free.

    Returns the cluster of each node, and each cluster's lowest node and arc (-1 for a lone node).
    """
    taken = np.full(nodes, -1)
    for arc in order:
        if taken[sources[arc]] < 0 and taken[targets[arc]] < 0:
            taken[sources[arc]] = taken[targets[arc]] = arc
    clusters, firsts, count = np.empty(nodes, np.int64), np.empty(nodes, np.int64), 0
    for node, arc in enumerate(taken):
        lowest = node if arc < 0 else min(sources[arc], targets[arc])
        if lowest == node:
            clusters[node], firsts[count] = count, node
            count += 1
        else:
            clusters[node] = clusters[lowest]
    return clusters, firsts[:count], taken[firsts[:count]]
