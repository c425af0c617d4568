"""Max aggregation that keeps, for the backward pass, only which arc won each entry.

The first half of x holds the messages, and the second a term that each node adds to its result.
"""

import numpy as np
from numba import prange
from numba import uint64 as u64

from models_zoo.nn.kernels import Array, parallel, serial
from models_zoo.nn.kernels.lanes import LANES, add_times, if_greater, load, spread, store


@parallel
def forward(
    indptr: Array, sources: Array, edges: Array, x: Array, weight: Array, out: Array, won: Array
) -> None:
    """Of x[source] + edges[arc] @ weight; zero for no arcs.

    `won`, unless empty, receives the place of each winner among its row's arcs.
    """
    width = out.shape[1]
    for i in prange(len(out)):
        for j in range(0, width, LANES):
            first, end = indptr[i], indptr[i + 1]
            best, winner = spread(-np.inf if end > first else 0), spread(0)
            for arc in range(first, end):
                message = load(x, sources[u64(arc)], j, width)
                for feature in range(edges.shape[1]):
                    value = spread(edges[u64(arc), feature])
                    message = add_times(message, value, load(weight, feature, j, width))
                winner = if_greater(message, best, spread(arc - first), winner)
                best = if_greater(message, best, message, best)
            root = load(x, i, width + j, 2 * width)
            store(out, i, j, width, add_times(best, spread(1), root))
            if len(won):
                store(won, i, j, width, winner)


@serial
def backward(indptr: Array, sources: Array, won: Array, grad: Array, out: Array) -> None:
    """Fills `out` with the gradient of x: each entry's goes to its winner."""
    width = u64(grad.shape[1])
    for i in range(len(grad)):
        for j in range(width):
            out[i, j], out[i, width + j] = 0, grad[i, j]
    for i in range(len(grad)):
        first, last = indptr[i], indptr[i + 1] - 1
        for j in range(width if last >= first else u64(0)):
            arc = min(first + np.int64(won[i, j]), last)  # a huge place may have been rounded up
            out[u64(sources[u64(arc)]), j] += grad[i, j]


@serial
def weight_gradient(indptr: Array, edges: Array, won: Array, grad: Array, out: Array) -> None:
    width, zero = grad.shape[1], spread(0)
    for j in range(0, width, LANES):
        sums = np.zeros((len(out), LANES), np.float32)  # apart, as lanes may overlap the last ones
        for i in range(len(grad)):
            winner, incoming = load(won, i, j, width), load(grad, i, j, width)
            for arc in range(indptr[i], indptr[i + 1]):
                place = spread(arc - indptr[i])
                own = if_greater(winner, place, zero, if_greater(place, winner, zero, incoming))
                for feature in range(len(out)):
                    value, total = spread(edges[u64(arc), feature]), load(sums, feature, 0, LANES)
                    store(sums, feature, 0, LANES, add_times(total, value, own))
        for feature in range(len(out)):
            store(out, feature, j, width, load(sums, feature, 0, LANES))
