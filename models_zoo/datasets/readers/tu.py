"""TUDataset's text files (Morris et al. 2020), in which nodes and graphs count from 1."""

from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets.archive import File
from models_zoo.datasets.graphs import Attributes, Graphs, Links
from models_zoo.datasets.readers.parts import find_parts, numbered_labels
from models_zoo.datasets.source import Request, Source, numbered
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError

PATTERN = r"(?P<name>.+)_(?P<part>A|graph_indicator|(graph|node|edge)_(labels|attributes))\.txt"


def read(files: list[File], request: Request) -> Source | None:
    if not (parts := find_parts(files, PATTERN, required=("A", "graph_indicator"))):
        return None
    owners = _whole_numbers(parts["graph_indicator"], columns=1)[:, 0] - 1
    columns = _target_columns(parts)
    spelled = next(iter(columns.values()), None)
    count = _graph_count(parts["graph_indicator"], owners, spelled)
    ends = _whole_numbers(parts["a"], columns=2) - 1
    _check_numbering(parts["a"], ends, owners)

    order = np.argsort(owners, kind="stable")  # each graph's nodes must lie together
    sources, targets = np.argsort(order)[ends.T]
    graphs = Graphs(
        level="graph",
        starts=np.searchsorted(owners[order], np.arange(count + 1)),
        nodes=_attributes(parts, "node", len(owners)).take(order),
        links=Links.between(len(owners), sources, targets, _attributes(parts, "edge", len(ends))),
    )
    table = Table.of("the data", count, columns)
    return Source(
        graphs,
        table,
        numbered(count, 1),
        targets=list(columns),
        has_classes="graph_labels" in parts,
    )


def _target_columns(parts: dict[str, File]) -> dict[str, Any]:
    """Classes or, where there are none, the quantities of a regression."""
    if not (file := parts.get("graph_labels", parts.get("graph_attributes"))):
        return {}
    rows = [line.split(",") for line in file.text().rstrip().splitlines()]
    if len(set(map(len, rows))) != 1:
        raise DataError(f"{file.name} must hold as many labels on each line as on the first.")
    return numbered_labels(np.array(rows))


def _graph_count(file: File, owners: NDArray[np.int64], spelled: NDArray[np.str_] | None) -> int:
    if not len(owners):
        raise DataError(f"{file.name} is empty.")
    # Graphs without nodes leave gaps in the numbering, but not more gaps than there are nodes.
    count = min(int(owners.max()) + 1, 2 * len(owners)) if spelled is None else len(spelled)
    if len(lines := np.flatnonzero((owners < 0) | (owners >= count))):
        raise DataError(
            f"{file.name}, line {lines[0] + 1}: there is no graph {owners[lines[0]] + 1}. "
            f"Graphs are numbered from 1 to {count:,}, one for each line of labels."
        )
    return count


def _check_numbering(file: File, ends: NDArray[np.int64], owners: NDArray[np.int64]) -> None:
    expected = f"Node ids must run from 1 to {len(owners):,} across all graphs, without restarting."
    if len(lines := np.flatnonzero(((ends < 0) | (ends >= len(owners))).any(axis=1))):
        raise DataError(f"{file.name}, line {lines[0] + 1}: no such node. {expected}")
    graphs = owners[ends]
    crossing = np.flatnonzero(graphs[:, 0] != graphs[:, 1])
    # Ids that restart all land among the first nodes, and repeat the edges of the first graph.
    sizes = np.bincount(owners)
    if (
        len(ends)
        and len(sizes) > 2
        and ends.max() < sizes.max()
        and sizes[graphs.max() + 1 :].any()
    ):
        firsts = np.sort(np.unique(ends, axis=0, return_index=True)[1])
        repeated = np.setdiff1d(np.arange(len(ends)), firsts)
        if len(wrong := np.union1d(crossing, repeated)):
            raise DataError(f"{file.name}, line {wrong[0] + 1}: the node ids restart. {expected}")
    if len(crossing):
        raise DataError(
            f"{file.name}, line {crossing[0] + 1}: the edge joins two different graphs. {expected}"
        )


def _attributes(parts: dict[str, File], owner: str, rows: int) -> Attributes:
    numbers, categories = parts.get(f"{owner}_attributes"), parts.get(f"{owner}_labels")
    tables = [
        _table(numbers) if numbers else None,
        _whole_numbers(categories) if categories else None,
    ]
    for file, table in zip((numbers, categories), tables, strict=True):
        if file and table is not None and len(table) != rows:
            raise DataError(f"{file.name} has {len(table):,} lines for {rows:,} {owner}s.")
    return Attributes.of(owner, rows, *tables)


def _whole_numbers(file: File, columns: int | None = None) -> NDArray[np.int64]:
    table = _table(file)
    if columns and len(table) and table.shape[1] != columns:
        raise DataError(f"{file.name} must hold {columns} on each line, not {table.shape[1]}.")
    if len(
        lines := np.flatnonzero(~((table == np.floor(table)) & (abs(table) < 2**53)).all(axis=1))
    ):
        raise DataError(f"{file.name}, line {lines[0] + 1}: whole numbers were expected.")
    return table.astype(np.int64).reshape(len(table), columns or table.shape[1])


def _table(file: File) -> NDArray[np.float64]:
    content = file.read().replace(b",", b" ")
    if not content.strip():
        return np.empty((0, 0))
    try:
        return np.loadtxt(BytesIO(content), ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        cause = str(error).partition(";")[0]
        raise DataError(f"{file.name} is not a table of numbers: {cause}") from error
