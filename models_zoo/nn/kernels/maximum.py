"""Max aggregation that keeps, for the backward pass, only which arc won each entry.

The first half of x holds the messages, and the second a term that each node adds to its result.
"""

import numpy as np
from numba import float32 as f32
from numba import int32 as i32
from numba import prange
from numba import uint64 as u64

from models_zoo.nn.kernels import Array, parallel, serial
from models_zoo.nn.kernels.lanes import LANES, add_times, if_greater, load, spread, store


@parallel
def forward(
    indptr: Array, sources: Array, edges: Array, x: Array, weight: Array, out: Array, won: Array
) -> None:
    """Of x[source] + edges[arc] @ weight; zero for no arcs. `won` may be empty."""
    width = out.shape[1]
    for i in prange(len(out)):
        first, end = indptr[i], indptr[i + 1]
        for j in range(0, width, LANES):
            best, winner = spread(f32(-np.inf if end > first else 0)), spread(i32(0))
            for arc in range(first, end):
                message = load(x, sources[u64(arc)], j, width)
                for feature in range(edges.shape[1]):
                    value = spread(edges[u64(arc), feature])
                    message = add_times(message, value, load(weight, feature, j, width))
                winner = if_greater(message, best, spread(i32(arc - first)), winner)
                best = if_greater(message, best, message, best)
            root = load(x, i, width + j, 2 * width)
            store(out, i, j, width, add_times(best, spread(f32(1)), root))
            if len(won):
                store(won, i, j, width, winner)


@serial
def backward(indptr: Array, sources: Array, edges: Array, won: Array, grad: Array, by_x: Array, by_weight: Array) -> None:
    """Adds each entry's gradient to its winner. That of the weight is transposed."""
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
