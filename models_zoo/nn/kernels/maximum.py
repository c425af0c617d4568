"""Max aggregation that keeps, for the backward pass, only which arc won each entry."""

import numpy as np
from numba import prange

from models_zoo.nn.kernels import BLOCK, Array, inlined, parallel, serial


@inlined
def _compete(message: Array, place: int, best: Array, winner: Array) -> None:
    for j in range(len(best)):
        # Arithmetic in place of a branch: masked stores are slow on many processors.
        winner[j] = max(winner[j], np.int32(np.int32(place) * np.int32(message[j] > best[j])))
        best[j] = max(best[j], message[j])


@serial
def _forward_rows(
    indptr: Array, sources: Array, x: Array, edges: Array, weight: Array, out: Array, won: Array
) -> None:
    width, features = x.shape[1], edges.shape[1]
    joined = np.empty(width, np.float32)
    for i in range(len(out)):
        best, winner, first = out[i], won[i], indptr[i]
        least = np.float32(-np.inf if indptr[i + 1] > first else 0)
        for j in range(width):
            best[j], winner[j] = least, 0
        for arc in range(first, indptr[i + 1]):
            message = x[sources[arc]]
            if not features:
                _compete(message, arc - first, best, winner)
                continue
            for j in range(width):
                joined[j] = message[j]
            for feature in range(features):
                value = edges[arc, feature]
                if value:  # most are one-hot
                    for j in range(width):
                        joined[j] += value * weight[feature, j]
            _compete(joined, arc - first, best, winner)


@parallel
def forward(
    indptr: Array, sources: Array, x: Array, edges: Array, weight: Array, out: Array, won: Array
) -> None:
    """out[i] = max over the arcs into i of x[source] + edges[arc] @ weight; zero for no arcs."""
    for block in prange(-(-len(out) // BLOCK)):
        low, high = block * BLOCK, (block + 1) * BLOCK
        _forward_rows(indptr[low:], sources, x, edges, weight, out[low:high], won[low:high])


@serial
def backward(
    indptr: Array, sources: Array, edges: Array, won: Array, grad: Array, by_x: Array, by_w: Array
) -> None:
    """Adds each entry's gradient to its winner. `by_w` is the weight's, transposed."""
    for i in range(len(grad)):
        first = indptr[i]
        if indptr[i + 1] == first:
            continue
        for j in range(grad.shape[1]):
            by_x[np.uint64(sources[np.uint64(first + won[i, j])]), j] += grad[i, j]
        if edges.shape[1]:
            for j in range(grad.shape[1]):
                arc, value = np.uint64(first + won[i, j]), grad[i, j]
                for feature in range(edges.shape[1]):
                    by_w[j, feature] += value * edges[arc, feature]
