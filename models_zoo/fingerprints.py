"""Counts of each graph's neighbourhoods, hashed into columns. For a molecule, that is ECFP."""

import numpy as np
from scipy.sparse import csr_array

from models_zoo.datasets.graphs import Graphs
from models_zoo.datasets.hashing import mixed, of_rows, refined

# Models are trained on these columns: changing them, or the hashes, needs a new model format.
COLUMNS = 4096


def fingerprints(graphs: Graphs, radius: int = 3) -> csr_array:
    """Nodes go by their categories and degrees, as measurements seldom repeat."""
    links, sizes = graphs.links, np.diff(graphs.starts)
    nodes = mixed(of_rows(graphs.nodes, with_numbers=False) + links.degrees.astype(np.uint64))
    arcs, columns = mixed(of_rows(links.attributes, with_numbers=False)), [nodes % COLUMNS]
    for _ in range(radius):
        nodes = refined(nodes, arcs, links)
        columns.append(nodes % COLUMNS)
    places = np.column_stack(columns).astype(np.int32).ravel()
    counts = csr_array(
        (np.ones(len(places), np.float32), places, (graphs.starts * len(columns)).astype(np.int32)),
        shape=(len(sizes), COLUMNS),
    )
    counts.sum_duplicates()
    return counts.log1p()
