"""Weighted sums over neighbours. Weights belong to nodes, so nothing is stored for an arc."""

import numpy as np
from numba import prange
from numba import uint64 as u64

from models_zoo.nn.kernels import BLOCK, Array, parallel, serial


@serial
def _sum_rows(
    low: int, indptr: Array, sources: Array, x: Array, scales: tuple[Array, ...], out: Array
) -> None:
    left, right, own = scales
    width = u64(min(x.shape[1], out.shape[1]))
    for row in range(low, min(low + BLOCK, len(out))):
        i = u64(row)
        scale, arc, end = left[i], u64(indptr[i]), u64(indptr[row + 1])
        if x.shape[1] > out.shape[1]:
            for j in range(width):
                out[i, j] = x[i, width + j]
        else:
            weight = own[i]
            for j in range(width):
                out[i, j] = weight * x[i, j]
        if out.shape[1] > x.shape[1]:
            for j in range(width):
                out[i, width + j] = x[i, j]
        while arc < end:  # four at a time, to pass over the sum less often; the last are padded
            last = end - u64(1)
            a, b = u64(sources[arc]), u64(sources[min(arc + u64(1), last)])
            c, d = u64(sources[min(arc + u64(2), last)]), u64(sources[min(arc + u64(3), last)])
            p, q = scale * right[a], scale * right[b] * np.float32(arc + u64(1) < end)
            r = scale * right[c] * np.float32(arc + u64(2) < end)
            s = scale * right[d] * np.float32(arc + u64(3) < end)
            for j in range(width):
                out[i, j] += (p * x[a, j] + q * x[b, j]) + (r * x[c, j] + s * x[d, j])
            arc += u64(4)


@parallel
def neighbour_sums(
    indptr: Array, sources: Array, x: Array, left: Array, right: Array, own: Array, out: Array
) -> None:
    """out[i] = left[i] * (the sum over i's sources s of right[s] * x[s]) + own[i] * x[i].

    If x is twice as wide as out, its second half stands for the last term. If out is, which is
    that case's gradient, its second half receives x.
    """
    for block in prange(-(-len(out) // BLOCK)):
        _sum_rows(np.int64(block) * BLOCK, indptr, sources, x, (left, right, own), out)
