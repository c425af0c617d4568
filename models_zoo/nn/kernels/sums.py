"""Weighted sums over neighbours. Weights belong to nodes, so nothing is stored for an arc."""

from typing import Any

from numba import prange
from numba import uint64 as u64

from models_zoo.nn.kernels import Array, inlined, parallel
from models_zoo.nn.kernels.lanes import LANES, add_times, load, spread, store


@inlined
def _finish(x: Array, i: int, j: int, total: Any, left: float, own: float, out: Array) -> None:
    width = min(x.shape[1], out.shape[1])
    if x.shape[1] > width:
        rest = load(x, i, width + j, 2 * width)
    else:
        rest = add_times(spread(0), spread(own), load(x, i, j, width))
    store(out, i, j, width, add_times(rest, spread(left), total))
    if out.shape[1] > width:
        store(out, i, width + j, 2 * width, load(x, i, j, width))


@parallel
def neighbour_sums(
    indptr: Array, sources: Array, x: Array, left: Array, right: Array, own: Array, out: Array
) -> None:
    """out[i] = left[i] * (the sum over i's sources s of right[s] * x[s]) + own[i] * x[i].

    If x is twice as wide as out, its second half stands for the last term. If out is, which is
    that case's gradient, its second half receives x.
    """
    width = min(x.shape[1], out.shape[1])
    for i in prange(len(out)):
        for j in range(0, width, 2 * LANES):
            low = high = spread(0)
            for arc in range(indptr[i], indptr[i + 1]):
                source = u64(sources[u64(arc)])
                scale = spread(right[source])
                low = add_times(low, scale, load(x, source, j, width))
                high = add_times(high, scale, load(x, source, j + LANES, width))
            _finish(x, i, j, low, left[i], own[i], out)
            if j + LANES < width:
                _finish(x, i, j + LANES, high, left[i], own[i], out)
