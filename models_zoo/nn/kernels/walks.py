"""How likely a random walk is to be back where it began (Dwivedi et al. 2022)."""

import numpy as np

from models_zoo.nn.kernels import Array, serial

STEPS = 8
EXACT_NODES = 2000
PROBES = 64


@serial
def returns(indptr: Array, sources: Array, starts: Array) -> Array:
    """For each node, after 2 to STEPS + 1 steps.

    In a larger graph, walks from many nodes share a column under random signs. That estimates the
    same without bias (Hutchinson 1989), in time that grows only with the edges.
    """
    out = np.zeros((len(indptr) - 1, STEPS), np.float32)
    np.random.seed(0)
    for graph in range(len(starts) - 1):
        first, size = starts[graph], starts[graph + 1] - starts[graph]
        columns = size if size <= EXACT_NODES else PROBES
        signs = np.where(np.random.random(size) < 0.5, -1, 1)
        before, after = np.zeros((size, columns), np.float32), np.zeros((size, columns), np.float32)
        for i in range(size):
            before[i, i % columns] = signs[i]
        for step in range(STEPS + 1):
            for i in range(size):
                low, high, row = indptr[first + i], indptr[first + i + 1], after[i]
                row[:] = 0
                for arc in range(low, high):
                    share, other = np.float32(1 / (high - low)), before[sources[arc] - first]
                    for j in range(columns):
                        row[j] += share * other[j]
                if step:
                    out[first + i, step - 1] = signs[i] * row[i % columns]
            before, after = after, before
    return out
