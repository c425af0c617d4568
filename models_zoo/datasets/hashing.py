"""Hashes of nodes and their neighbourhoods, for all nodes at once."""

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets.graphs import Attributes, Links, as_dense, run_sums

Hashes = NDArray[np.uint64]


def refined(nodes: Hashes, arcs: Hashes, links: Links) -> Hashes:
    """A round of Weisfeiler-Lehman, which tells apart all that message passing can."""
    return mixed(nodes + run_sums(nodes[links.indices] * (arcs | 1), links.indptr))


def of_rows(attributes: Attributes, with_numbers: bool = True) -> Hashes:
    columns = [*attributes.categories.T]
    if with_numbers:
        columns[:0] = np.ascontiguousarray(as_dense(attributes.numbers)).view(np.uint32).T
    hashes = np.zeros(len(attributes.categories), np.uint64)
    for column in columns:
        hashes = mixed(hashes + column.astype(np.uint64))
    if (tags := attributes.tags) is not None:
        hashes += run_sums(mixed(tags.indices), tags.indptr)
    return hashes


def mixed(numbers: np.ndarray) -> Hashes:
    """SplitMix64, with its published constants."""
    x = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    return x ^ (x >> np.uint64(31))
