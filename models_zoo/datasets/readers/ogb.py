"""The raw files of the Open Graph Benchmark (Hu et al. 2020), for nodes and for graphs."""

import re
from typing import Any

import numpy as np
import pandas as pd

from models_zoo.datasets import tables
from models_zoo.datasets.archive import File
from models_zoo.datasets.graphs import Attributes, Graphs, Level, Links
from models_zoo.datasets.readers.parts import numbered_labels
from models_zoo.datasets.source import Request, Source, numbered
from models_zoo.datasets.splits import PARTS, UNUSED, Split
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError, some


def read(files: list[File], request: Request) -> Source | None:
    if not (marks := [file for file in files if file.name == "num-node-list.csv"]):
        return None
    if len(marks) > 1:
        raise DataError(f"There are several data sets: {some(f.path.parent for f in marks)}.")
    raw = {f.path.stem: f for f in files if f.path.parent == marks[0].path.parent}
    if missing := {"edge", "num-edge-list"} - set(raw):
        raise DataError(f"The data set is incomplete: it has no {some(sorted(missing))} file.")
    sizes, edge_counts = (_array(raw[f"num-{x}-list"], int).ravel() for x in ("node", "edge"))
    ends, starts = _array(raw["edge"], int).reshape(-1, 2), np.append(0, sizes.cumsum())
    counts = np.concatenate([sizes, edge_counts])
    if len(sizes) != len(edge_counts) or edge_counts.sum() != len(ends) or (counts < 0).any():
        raise DataError("The counts of nodes and edges do not fit edge.csv.")
    owners = np.repeat(np.arange(len(sizes)), edge_counts)
    for line in np.flatnonzero(((ends < 0) | (ends >= sizes[owners, None])).any(axis=1))[:1]:
        raise DataError(f"edge.csv, line {line + 1}: no such node. Each graph's count from 0.")
    level: Level = "graph" if "graph-label" in raw or len(sizes) > 1 else "node"
    level = "node" if "node-label" in raw else level
    nodes = _attributes(raw, "node", int(starts[-1]), level)
    edges = _attributes(raw, "edge", len(ends), level)
    sources, targets = (ends + starts[owners, None]).T
    links = Links.between(int(starts[-1]), sources, targets, edges)
    graphs = Graphs(level, starts, nodes, links)
    table, names = _columns(files, raw, level, len(graphs))
    given = _given(files, len(graphs))
    default = "random" if given is None else "given"
    ids = numbered(len(graphs))
    return Source(graphs, table, ids, targets=names, given=given, default_split=default)


def _attributes(raw: dict[str, File], owner: str, rows: int, level: Level) -> Attributes:
    """The whole numbers of molecules stand for categories."""
    if not (file := raw.get(f"{owner}-feat")) or not rows:
        return Attributes.of(owner, rows)
    found = _array(file, np.float32)
    if level == "graph" and (abs(found) < 2**24).all() and not (found % 1).any():
        return Attributes.of(owner, rows, categories=found)
    return Attributes.of(owner, rows, found)


def _columns(
    files: list[File], raw: dict[str, File], level: Level, count: int
) -> tuple[Table, list[str]]:
    """The labels, under their names where those are known, and others such as node_year."""
    columns: dict[str, Any] = {}
    if labels := raw.get(f"{level}-label"):
        columns = numbered_labels(_array(labels, object))
    targets = list(columns)
    for mapping in (tables.read(f)[0] for f in files if f.path.match("mapping/mol.csv")):
        if len(mapping) == count and len(mapping.columns) >= len(targets):
            targets = list(mapping.columns)[: len(targets)]
            columns = mapping.columns | dict(zip(targets, columns.values(), strict=True))
    for name, file in raw.items():
        if name.startswith(f"{level}_"):
            columns[name] = _array(file, object)[:, 0]
    if short := [name for name, column in columns.items() if len(column) != count]:
        raise DataError(f"There are {count:,} {level}s, but not as many values of {some(short)}.")
    return Table.of("the data", count, columns), targets


def _given(files: list[File], count: int) -> Split | None:
    """The first of the splits."""
    pattern = re.compile(r"(.*/)?split/.*(train|valid|test)\.csv")
    listed = sorted((f for f in files if pattern.fullmatch(str(f.path))), key=lambda f: f.path)
    given = np.full(count, UNUSED, np.int8)
    for file in listed:
        if file.path.parent == listed[0].path.parent and file.path.stem in PARTS:
            members = _array(file, int).ravel()
            if ((members < 0) | (members >= count)).any():
                raise DataError(f"{file.path} lists examples that do not exist.")
            given[members] = PARTS[file.path.stem]
    return given if listed else None


def _array(file: File, dtype: Any) -> np.ndarray:
    """Of labels, a blank line is one that is missing."""
    if not file.size:
        return np.empty((0, 1), dtype)
    try:
        with file.open() as stream, np.errstate(all="ignore"):
            as_text = {"na_filter": False, "skip_blank_lines": False} if dtype is object else {}
            return pd.read_csv(stream, header=None, dtype=dtype, **as_text).to_numpy()
    except (ValueError, OverflowError) as error:
        raise DataError(f"{file.name} is not a table of numbers: {error}") from error
