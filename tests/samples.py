"""Small generated data sets, in the files that users upload."""

from zipfile import ZipFile

import numpy as np


def node_arrays(nodes=120, classes=3, seed=0):
    """Noisy features, and edges that mostly stay within a class."""
    rng = np.random.default_rng(seed)
    labels = np.arange(nodes) % classes
    sources = rng.integers(nodes, size=3 * nodes)
    steps = classes * rng.integers(1, 9, len(sources)) + (rng.random(len(sources)) < 0.2)
    return {
        "node_features": np.eye(classes, 8)[labels] + rng.normal(size=(nodes, 8)),
        "node_labels": labels,
        "edges": np.column_stack([sources, (sources + steps) % nodes]),
    }


def write_npz(path, **changes):
    arrays = node_arrays() | changes
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})
    return path


def tu_tables(graphs=60, seed=0, labels=("-1", "1")):
    """Paths, closed into rings for the second class. The first graph is a lone node."""
    rng = np.random.default_rng(seed)
    tables = {name: [] for name in ("A", "edge_labels", "graph_indicator", "node_labels")}
    for graph in range(graphs):
        first, size = len(tables["node_labels"]) + 1, rng.integers(4, 9) if graph else 1
        tables["graph_indicator"] += [graph + 1] * size
        tables["node_labels"] += list(rng.integers(3, size=size) + graph % 2)
        for node in range(size - 1 + graph % 2):
            ends = first + node, first + (node + 1) % size
            tables["A"] += [f"{ends[0]}, {ends[1]}", f"{ends[1]}, {ends[0]}"]
            tables["edge_labels"] += [rng.integers(2)] * 2
    return tables | {"graph_labels": [labels[graph % 2] for graph in range(graphs)]}


def write_tu(path, tables=None, folder="RINGS/", **changes):
    files = {
        f"{folder}RINGS_{name}.txt": "".join(f"{line}\n" for line in lines)
        for name, lines in ((tables or tu_tables()) | changes).items()
        if lines is not None
    }
    return write_zip(path, files)


def write_zip(path, files):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path
