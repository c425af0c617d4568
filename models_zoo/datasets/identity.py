"""Which examples are the same, or share a scaffold. Equal numbers mean equal things."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets.graphs import Attributes, Graphs, Indices, as_dense, run_sums, spans
from models_zoo.datasets.images import Images
from models_zoo.datasets.source import Source

Hashes = NDArray[np.uint64]
ROUNDS = 8
DOUBLE_BOND = 4
"""A bond's first category is twice its order."""


def identities(source: Source, inputs: Graphs | Images) -> Indices | None:
    """None for nodes, and for bare graphs, of which many are alike by nature."""
    keys: list[str] | list[bytes] | Hashes
    if source.smiles is not None:
        keys = source.smiles
    elif isinstance(inputs, Images):
        keys = [blake2b(image, digest_size=16).digest() for image in inputs.pixels]
    elif inputs.level == "graph" and not inputs.nodes.is_empty:
        keys = _hashed(inputs, _rows(inputs.nodes), _rows(inputs.links.attributes))
        keys = keys + _rows(inputs.extras) if inputs.extras else keys
    else:
        return None
    return np.unique(np.array(keys, object), return_inverse=True)[1]


def scaffolds(molecules: Graphs) -> Indices:
    """Bemis-Murcko: the rings, the chains between them, and atoms double-bonded to either.

    RDKit's own function would take a third of the time of reading a table.
    """
    links, bonds = molecules.links, molecules.links.attributes.categories[:, 0]
    degrees, core = links.degrees.copy(), np.ones(len(links.degrees), bool)
    tips = np.flatnonzero(degrees <= 1)
    while len(tips):
        core[tips] = False
        reached = links.indices[spans(links.indptr, tips)]
        np.subtract.at(degrees, reached, 1)
        tips = np.unique(reached[core[reached] & (degrees[reached] <= 1)])
    doubled = core[links.indices] & (bonds == DOUBLE_BOND)
    kept = core | (run_sums(doubled.astype(np.int64), links.indptr) > 0)
    elements = molecules.nodes.categories[:, 0]
    hashes = _hashed(molecules, _mixed(elements), _mixed(bonds), kept)
    return np.unique(hashes, return_inverse=True)[1]


def _hashed(graphs: Graphs, nodes: Hashes, arcs: Hashes, kept: np.ndarray | bool = True) -> Hashes:
    """Weisfeiler-Lehman, which tells apart all that message passing can."""
    links, weights = graphs.links, arcs | np.uint64(1)
    for _ in range(ROUNDS):
        nodes = nodes * kept
        nodes = _mixed(nodes + run_sums(nodes[links.indices] * weights, links.indptr))
    return run_sums(nodes * kept, graphs.starts)


def _rows(attributes: Attributes) -> Hashes:
    numbers = as_dense(attributes.numbers)
    hashes = np.zeros(len(numbers), np.uint64)
    for column in [*np.ascontiguousarray(numbers).view(np.uint32).T, *attributes.categories.T]:
        hashes = _mixed(hashes + column.astype(np.uint64))
    if (tags := attributes.tags) is not None:
        hashes += run_sums(_mixed(tags.indices), tags.indptr)
    return hashes


def _mixed(numbers: np.ndarray) -> Hashes:
    """SplitMix64, with its published constants."""
    x = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    return x ^ (x >> np.uint64(31))
