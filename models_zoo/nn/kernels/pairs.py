"""Loops over both ends of each arc, which store no row for it."""

from numba import float32 as f32
from numba import prange

from models_zoo.nn.kernels import Array, parallel, summing


@summing
def _dot(left: Array, right: Array) -> float:
    total = f32(0)
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@parallel
def arc_products(indptr: Array, sources: Array, x: Array, y: Array, out: Array) -> None:
    """out[arc] = x[source] . y[target]"""
    for i in prange(len(y)):
        for arc in range(indptr[i], indptr[i + 1]):
            out[arc] = _dot(x[sources[arc]], y[i])


@parallel
def gated_forward(
    indptr: Array, sources: Array, x: Array, keys: Array, queries: Array, out: Array
) -> None:
    """With exp(-input) known for each end, a sigmoid is a product and a division."""
    for i in prange(len(x)):
        key, total = keys[i], out[i]
        for arc in range(indptr[i], indptr[i + 1]):
            message, query = x[sources[arc]], queries[sources[arc]]
            for j in range(len(total)):
                total[j] += message[j] / (f32(1) + key[j] * query[j])


@parallel
def gated_backward(
    indptr: Array,
    sources: Array,
    x: Array,
    keys: Array,
    queries: Array,
    grad: Array,
    by_x: Array,
    by_keys: Array,
    by_queries: Array,
) -> None:
    """Arcs are symmetric, so each node gathers what it is owed as a target and as a source."""
    for i in prange(len(x)):
        for arc in range(indptr[i], indptr[i + 1]):
            other = sources[arc]
            for j in range(x.shape[1]):
                gate = f32(1) / (f32(1) + keys[i, j] * queries[other, j])
                by_keys[i, j] += grad[i, j] * x[other, j] * gate * (f32(1) - gate)
            for j in range(x.shape[1]):
                gate = f32(1) / (f32(1) + keys[other, j] * queries[i, j])
                by_x[i, j] += grad[other, j] * gate
                by_queries[i, j] += grad[other, j] * x[i, j] * gate * (f32(1) - gate)
