"""Small generated data sets, in the files that users upload."""

from io import BytesIO
from itertools import product
from zipfile import ZipFile

import numpy as np
import pandas as pd
from PIL import Image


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


def node_tables(nodes=150, seed=0):
    """People with zero-padded ids. `team` and `pay` follow from their features, with noise."""
    rng = np.random.default_rng(seed)
    arrays = node_arrays(nodes, seed=seed)
    ids, teams = np.array([f"{7 * n:04}" for n in range(nodes)]), arrays["node_labels"]
    age = (30 + 8 * teams + rng.normal(0, 4, nodes)).round(1)
    people = {
        "id": ids,
        "age": age,
        "city": np.array(["Oslo", "Lima", "Pune"])[(teams + (rng.random(nodes) < 0.3)) % 3],
        "team": np.array(["red", "green", "blue"])[teams],
        "pay": (1000 * age + rng.normal(0, 3000, nodes)).round(2),
    }
    sources, targets = ids[arrays["edges"].T]
    links = {"source": sources, "target": targets, "weight": rng.random(len(sources)).round(2)}
    return pd.DataFrame(people), pd.DataFrame(links)


def graph_tables(graphs=90):
    """Paths and rings, whose nodes are numbered anew in each."""
    nodes, edges = [], []
    for graph in range(graphs):
        size, is_ring = 4 + graph % 7, graph % 2
        shape = ["path", "ring"][is_ring]
        kinds = np.random.default_rng(graph).choice(list("abc"), size)
        nodes += [(f"g{graph}", node, kinds[node], shape) for node in range(size)]
        edges += [(f"g{graph}", node, (node + 1) % size) for node in range(size - 1 + is_ring)]
    return (
        pd.DataFrame(nodes, columns=["graph_id", "node_id", "kind", "shape"]),
        pd.DataFrame(edges, columns=["graph_id", "source", "target"]),
    )


def write_tables(path, **tables):
    as_text = {n: t if isinstance(t, str) else t.to_csv(index=False) for n, t in tables.items()}
    return write_zip(path, {f"{name}.csv": text for name, text in as_text.items()})


def molecule_table():
    """Two rings joined by a chain, with or without a tail of nitrogen or of oxygen."""
    rings = ["C1CC1", "C1CCC1", "C1CCCC1", "c1ccccc1", "C1CCSC1"]
    rows = [
        {
            "smiles": f"{tail}{left}{'C' * chain}{right}",
            "basic": "yes" if tail == "N" else "no",
            "polar": "no" if tail == "C" else "yes",
            "size": len(left + right) + chain + 0.5,
            "batch": f"b{chain}",
            "year": 2000 + len(left + right) + chain,
        }
        for left, right, chain, tail in product(rings, rings, range(3), "NOC")
    ]
    return pd.DataFrame(rows).rename(lambda n: f"m{n}").reset_index(names="mol_id")


def picture(shade, seed=0, size=(32, 32), form="PNG", mode="RGB", **options):
    noise = np.random.default_rng(seed).integers(70, size=(size[1], size[0], 3))
    pixels = (noise + 180 * np.eye(3)[["red", "green", "blue"].index(shade)]).astype(np.uint8)
    Image.fromarray(pixels).convert(mode).save(stream := BytesIO(), form, **options)
    return stream.getvalue()


def image_files(folder="", count=20, first=0):
    return {
        f"{folder}{shade}/{number}.png": picture(shade, number)
        for shade in ("red", "green", "blue")
        for number in range(first, first + count)
    }
