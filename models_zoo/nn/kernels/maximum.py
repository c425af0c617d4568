"""Max aggregation that keeps, for the backward pass, only which arc won each entry.

The first half of x holds the messages, and the second a term that each node adds to its result.
"""

import numpy as np
from numba import int32 as i32
from numba import prange
from numba import uint64 as u64

from models_zoo.nn.kernels import BLOCK, Array, inlined, parallel, serial

Arcs = tuple[Array, Array, Array]
"""Row pointers, sources and edge features."""


@inlined
def _compete(table: Array, a: int, b: int, place: int, i: int, out: Array, won: Array) -> None:
    """Two messages at a time, to pass over the result less often."""
    if not len(won):
        for j in range(out.shape[1]):
            out[i, j] = max(out[i, j], max(table[a, j], table[b, j]))
        return
    for j in range(out.shape[1]):
        first, second = table[a, j], table[b, j]
        better, winner = max(first, second), i32(i32(place) + i32(second > first))
        # Places only grow, so a maximum can stand for a masked store, which many processors hate.
        won[i, j] = max(won[i, j], i32(winner & -i32(better > out[i, j])))
        out[i, j] = max(out[i, j], better)


@serial
def _forward_rows(low: int, arcs: Arcs, x: Array, weight: Array, out: Array, won: Array) -> None:
    indptr, sources, edges = arcs
    width, joined = u64(out.shape[1]), np.empty((2, out.shape[1]), np.float32)
    for row in range(low, min(low + BLOCK, len(out))):
        i, first, end = u64(row), indptr[row], indptr[row + 1]
        least = np.float32(-np.inf if end > first else 0)
        for j in range(width):
            out[i, j] = least
        for arc in range(first, end, 2):
            pair = u64(arc), u64(min(arc + 1, end - 1))
            if not edges.shape[1]:
                _compete(x, u64(sources[pair[0]]), u64(sources[pair[1]]), arc - first, i, out, won)
                continue
            for k in range(2):
                source = u64(sources[pair[k]])
                for j in range(width):
                    joined[k, j] = x[source, j]
                for feature in range(edges.shape[1]):
                    value = edges[pair[k], feature]
                    if value:  # most are one-hot
                        for j in range(width):
                            joined[k, j] += value * weight[feature, j]
            _compete(joined, 0, 1, arc - first, i, out, won)
        for j in range(width):
            out[i, j] += x[i, width + j]


@parallel
def forward(
    indptr: Array, sources: Array, edges: Array, x: Array, weight: Array, out: Array, won: Array
) -> None:
    """Of x[source] + edges[arc] @ weight; zero for no arcs. `won` starts as zeros, or is empty."""
    for block in prange(-(-len(out) // BLOCK)):
        _forward_rows(np.int64(block) * BLOCK, (indptr, sources, edges), x, weight, out, won)


@serial
def backward(arcs: Arcs, won: Array, grad: Array, by_x: Array, by_weight: Array) -> None:
    """Adds each entry's gradient to its winner. That of the weight is transposed."""
    indptr, sources, edges = arcs
    width = u64(grad.shape[1])
    for i in range(len(grad)):
        for j in range(width):
            by_x[i, width + j] = grad[i, j]
        first = indptr[i]
        if indptr[i + 1] == first:
            continue
        for j in range(width):
            by_x[u64(sources[u64(first + won[i, j])]), j] += grad[i, j]
        if edges.shape[1]:
            for j in range(width):
                arc, value = u64(first + won[i, j]), grad[i, j]
                for feature in range(edges.shape[1]):
                    by_weight[j, feature] += value * edges[arc, feature]
