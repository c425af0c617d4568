"""Neighbourhoods, for a graph on which a design does not fit the device whole."""

import numpy as np

from models_zoo.datasets.graphs import Indices, Links, span_sizes
from models_zoo.nn.kernels import Array, serial

FANOUT = 10


def neighbourhood(
    links: Links, seeds: Indices, hops: int, room: int, rng: np.random.Generator
) -> Indices:
    """The seeds, then neighbours drawn hop by hop, up to `room` nodes in all."""
    taken, found = np.zeros(len(links.indptr) - 1, bool), [seeds]
    for _ in range(hops):
        frontier = found[-1]
        taken[frontier] = True
        room -= len(frontier)
        firsts, degrees = links.indptr[frontier], span_sizes(links.indptr, frontier)
        # Even steps from a random start take every neighbour of a node that has few.
        steps = (np.arange(FANOUT) + rng.random((len(frontier), 1))) / FANOUT
        arcs = (firsts[:, None] + (steps * degrees[:, None]).astype(int))[degrees > 0]
        reached = np.unique(links.indices[arcs])
        found.append(rng.permutation(reached[~taken[reached]])[: max(room, 0)])
    return np.concatenate(found)


@serial
def arcs_among(indptr: Array, sources: Array, nodes: Array) -> tuple[Array, ...]:
    """The subgraph of those nodes: its row pointers, its sources, and its arcs' old numbers."""
    numbers, pointers = np.full(len(indptr) - 1, -1, np.int32), np.zeros(len(nodes) + 1, np.int32)
    for number, node in enumerate(nodes):
        numbers[node] = number
    for number, node in enumerate(nodes):
        pointers[number + 1] = pointers[number]
        for arc in range(indptr[node], indptr[node + 1]):
            pointers[number + 1] += numbers[sources[arc]] >= 0
    inner, arcs, count = np.empty(pointers[-1], np.int32), np.empty(pointers[-1], np.int64), 0
    for node in nodes:
        for arc in range(indptr[node], indptr[node + 1]):
            if numbers[sources[arc]] >= 0:
                inner[count], arcs[count] = numbers[sources[arc]], arc
                count += 1
    return pointers, inner, arcs
