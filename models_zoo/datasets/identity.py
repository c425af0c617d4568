"""Which examples are the same, or share a scaffold. Equal numbers mean equal things."""

from hashlib import blake2b

import numpy as np

from models_zoo.datasets.graphs import Graphs, Indices, run_sums, spans
from models_zoo.datasets.hashing import Hashes, mixed, of_rows, refined
from models_zoo.datasets.images import Images
from models_zoo.datasets.source import Source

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
        keys = _hashed(inputs, of_rows(inputs.nodes), of_rows(inputs.links.attributes))
        keys = keys + of_rows(inputs.extras) if inputs.extras else keys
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
    hashes = _hashed(molecules, mixed(elements), mixed(bonds), kept)
    return np.unique(hashes, return_inverse=True)[1]


def _hashed(graphs: Graphs, nodes: Hashes, arcs: Hashes, kept: np.ndarray | bool = True) -> Hashes:
    for _ in range(ROUNDS):
        nodes = refined(nodes * kept, arcs, graphs.links)
    return run_sums(nodes * kept, graphs.starts)
