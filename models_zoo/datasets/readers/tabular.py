"""Tells what each table of an upload holds: molecules, edges, nodes or graphs."""

import json
import re

import pyarrow.compute as pc

from models_zoo.datasets import roles
from models_zoo.datasets.archive import File
from models_zoo.datasets.readers import network, smiles
from models_zoo.datasets.source import Request, Source
from models_zoo.datasets.tables import tables_in
from models_zoo.datasets.tables.table import Table, as_cells, name_key, stacked
from models_zoo.errors import DataError, some

END_WORDS = [
    *(("source", "target"), ("source", "destination"), ("src", "dst"), ("src", "dest")),
    *(("src", "tgt"), ("from", "to"), ("head", "tail"), ("sender", "receiver")),
    *(("citing", "cited"), ("parent", "child"), ("start", "end"), ("u", "v")),
]
NUMBERED_ENDS = r"(id|node|nodeid|vertex|user|atom|protein|gene)(1|a)"
EDGE_FILE = re.compile(r"edge|link|cites|bond|relation|interaction", re.IGNORECASE)


def read(files: list[File], request: Request) -> Source | None:
    if not (tables := tables_in(files)):
        return None
    lists = [table for file in files if file.suffix == ".json" for table in _feature_lists(file)]
    edge_tables = _edge_tables(tables, request)
    if (len(tables) == 1 or not edge_tables) and (molecules := smiles.read(tables, request)):
        return molecules
    for table in tables:  # a graph may well have no edges
        if not len(table) and (len(tables) == 1 or all(table is not e for e in edge_tables)):
            raise DataError(f"{table.name} has no rows of data.")
    if not edge_tables and len(tables) == 1 and len(tables[0].columns) != 2:
        raise _neither(tables[0])
    edges = stacked(edge_tables or [max(tables, key=_repetition)])
    others = [t for t in tables if t is not edges and all(t is not e for e in edge_tables)]
    # "node1,node2" names the ends in one file, and is the first edge in another.
    is_doubtful = edges.named(NUMBERED_ENDS) or not _ends(edges, request)
    if edges.header and is_doubtful and _is_a_row(edges, others):
        edges = edges.with_header_as_row()
    ends = _ends(edges, request) or _first_columns(edges, others, request)
    if not others and not edge_tables and edges.header:
        raise _neither(edges)
    about_graphs = _about_graphs(others, edges, request)
    if len(about_graphs) > 1:
        raise DataError(f"Several tables describe graphs: {some(t.name for t in about_graphs)}.")
    graphs = next(iter(about_graphs), None)
    nodes = sorted((table for table in others if table is not graphs), key=len, reverse=True)
    return network.assemble(edges, ends, nodes + lists, graphs, request)


def _neither(table: Table) -> DataError:
    return DataError(
        f"{table.name} has no column of SMILES and no edges (source and target), only "
        f"{some(table.columns, 10)}. Upload a table of nodes together with its table of edges."
    )


def _edge_tables(tables: list[Table], request: Request) -> list[Table]:
    """By their columns or, where that leaves a doubt, their files' names."""
    with_ends = [table for table in tables if _ends(table, request)]
    wide = [table for table in tables if len(table.columns) > 1]
    named = [table for table in with_ends or wide if EDGE_FILE.search(table.name)]
    found = named or with_ends
    if len({frozenset(map(name_key, table.columns)) for table in found}) > 1:
        raise DataError(f"Several unlike tables hold edges: {some(t.name for t in found)}.")
    return found


def _ends(table: Table, request: Request) -> list[str]:
    chosen = [found for name in request.options.ends if (found := table.find(name))]
    if len(chosen) == 2:
        return chosen
    for first, second in END_WORDS:
        suffix = "(node|user|paper|atom|vertex)?(id|idx|index)?"
        pair = [table.named(f"(node|id)?{word}{suffix}")[:1] for word in (first, second)]
        if all(pair):
            return pair[0] + pair[1]
    for name in table.named(NUMBERED_ENDS):
        key = name_key(name)
        if other := table.find(key[:-1] + {"1": "2", "a": "b"}[key[-1]]):
            return [name, other]
    return []


def _first_columns(edges: Table, others: list[Table], request: Request) -> list[str]:
    """Ends without telling names: the only two columns, or the only two that hold nodes' ids."""
    names = list(edges.without([network.graph_column(edges, request) or ""]).columns)
    if len(names) < 2:
        raise DataError(f"No table holds edges: {edges.name} would need two columns of node ids.")
    if (len(names) == 2 or not edges.header) and not request.options.ends:
        return names[:2]
    ids = [t[name] for t in others for name in t.columns if roles.identifies(t, name)]
    known = [n for n in names if any(pc.all(pc.is_in(edges[n][:1000], i)).as_py() for i in ids)]
    if len(known) == 2 and not request.options.ends:
        return known
    raise edges.question(f"Which two columns of {edges.name} name an edge's nodes?", "ends", names)


def _repetition(table: Table) -> float:
    """Edges name a node many times, where a table of nodes names it once."""
    first = list(table.columns.values())[:2]
    return min(len(table) / pc.count_distinct(cells).as_py() for cells in first)


def _is_a_row(edges: Table, others: list[Table]) -> bool:
    """Whether what was taken for the header names two nodes."""
    columns = [c for table in (edges, *others) for c in list(table.columns.values())[:2]]
    return all(any(pc.index(c, name).as_py() >= 0 for c in columns) for name in edges.header[:2])


def _about_graphs(tables: list[Table], edges: Table, request: Request) -> list[Table]:
    """Those with a row for each graph, where others name each graph on many rows."""

    def graphs_in(table: Table) -> int:
        column = network.graph_column(table, request)
        return pc.count_distinct(table[column]).as_py() if column else 0

    counts = {graphs_in(table) for table in (edges, *tables) if 0 < graphs_in(table) < len(table)}
    return [
        table
        for table in tables
        if counts
        and (graphs_in(table) == len(table) or (not graphs_in(table) and len(table) in counts))
    ]


def _feature_lists(file: File) -> list[Table]:
    """{"node id": [features], ...}. Other JSON is taken to be about the data, not part of it."""
    try:
        document = json.loads(file.text())
    except (ValueError, RecursionError) as error:
        raise DataError(f"{file.name} is not valid JSON: {error}") from error
    if not document or not isinstance(document, dict):
        return []
    if not all(isinstance(features, list) for features in document.values()):
        return []
    lists = as_cells([json.dumps(each, ensure_ascii=False) for each in document.values()])
    return [Table.of(file.name, len(document), {"id": list(document), "features": lists})]
