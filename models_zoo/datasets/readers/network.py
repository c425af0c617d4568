"""From tables of edges, nodes and graphs to one graph or many."""

from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models_zoo.datasets import progress, roles
from models_zoo.datasets.graphs import Attributes, Graphs, Indices, Links
from models_zoo.datasets.readers import joining
from models_zoo.datasets.readers.joining import keys_of, places_in, shown
from models_zoo.datasets.source import LABEL, Request, Source
from models_zoo.datasets.tables.table import Table, as_cells, as_numpy
from models_zoo.errors import DataError, some

GRAPH_NAME = "(graph|mol|molecule)(id|idx|index|name|number)|graph|gid"


def graph_column(table: Table, request: Request) -> str | None:
    chosen = request.options.graph and table.find(request.options.graph)
    return chosen or next(iter(table.named(GRAPH_NAME)), None)


def assemble(
    edges: Table,
    ends: list[str],
    node_tables: list[Table],
    graphs: Table | None,
    request: Request,
    key: str = "",
) -> Source:
    """`key` is the column of the nodes' ids, where the format fixes it."""
    progress.announce("Joining edges to nodes")
    for end in ends:
        joining.refuse_blank_ids(edges, end)
    scopes = [graph_column(table, request) for table in (edges, *node_tables)]
    if request.options.graph and not request.level:
        (node_tables or [edges])[0].require(request.options.graph, "graph")
    edge_scope, *node_scopes = scopes if all(scopes) else [None] * len(scopes)
    named = pa.chunked_array([keys_of(edges, end, edge_scope) for end in ends]).dictionary_encode()
    wanted = named.chunks[-1].dictionary if len(edges) else as_cells([])
    warnings: list[str] = []
    joined = [
        (*joining.keyed(table, wanted, scope, request, key, warnings), scope)
        for table, scope in zip(node_tables, node_scopes, strict=True)
    ]
    nodes, ids, keys = _merged(joined, wanted)
    nodes, ids, about_unknown = _with_unknown(nodes, ids, wanted, keys, request, bool(key))
    warnings += about_unknown
    codes = np.concatenate([np.empty(0, np.int32), *(c.indices for c in named.chunks)])
    pairs = places_in(ids, wanted)[codes].reshape(2, -1)
    edges = edges.without([*ends, *filter(None, scopes[:1])])
    if not (is_known := (pairs >= 0).all(axis=0)).all():
        pairs, edges = pairs[:, is_known], edges.take(np.flatnonzero(is_known))

    owners = _owners(nodes, ids, bool(edge_scope), request)
    if owners is not None:
        many = _many_graphs(nodes.without(keys), owners, edges, pairs, graphs, request)
        if many is not None:
            return replace(many, warnings=warnings + many.warnings)
    elif graphs is not None:
        raise DataError(f"{graphs.name} describes graphs, but the nodes have no column graph_id.")
    links, rows = _links(len(ids), pairs, edges)
    return Source(
        Graphs.single(Attributes.of("node", len(ids)), links),
        nodes,
        np.array(shown(ids), object),
        keys=keys + list(filter(None, [graph_column(nodes, request)])),
        offers_features=True,
        parts={"edge": (edges, rows)},
        warnings=warnings,
    )


def with_features(edges: Table, nodes: Table, features: np.ndarray, request: Request) -> Source:
    """One graph of a format in which each node has an id, a label, and features without names."""
    numbered = replace(nodes, rows=np.arange(len(nodes)))
    source = assemble(edges, list(edges.columns), [numbered], None, request, key="id")
    graph = cast(Graphs, source.inputs)
    attributes = Attributes.of("node", len(graph), features[source.table.rows])
    return replace(source, inputs=replace(graph, nodes=attributes), targets=[LABEL])


def _merged(
    joined: list[tuple[Table, str, str | None]], wanted: pa.Array
) -> tuple[Table, pa.Array, list[str]]:
    """One table of all nodes, their ids, and the columns that held those."""
    if not joined:
        return Table.of("the data", len(wanted), {}), wanted, []
    listed = [keys_of(*each) for each in joined]
    ids, columns, keys = pa.concat_arrays(listed).unique(), {}, []
    aligned = [each[0].take(places_in(own, ids)) for each, own in zip(joined, listed, strict=True)]
    for table, (_, key, scope) in zip(aligned, joined, strict=True):
        for name, cells in table.columns.items():
            if name not in columns:
                columns[name] = cells
                keys += [name] * (name == key)
            elif name not in (key, scope) and not cells.equals(columns[name]):
                columns[f"{name} ({table.name})"] = cells
    return replace(aligned[0], columns=columns), ids, keys


def _with_unknown(
    nodes: Table,
    ids: pa.Array,
    wanted: pa.Array,
    keys: list[str],
    request: Request,
    lists_all: bool,
) -> tuple[Table, pa.Array, list[str]]:
    """A table of labels alone may leave nodes out. One with features is taken to list them all."""
    if not len(unknown := wanted.filter(places_in(ids, wanted) < 0)):
        return nodes, ids, []
    if not lists_all:
        joining.refuse_near_misses(unknown, ids)
    named = f"Edges refer to ids that {nodes.name} lacks ({len(unknown):,}): "
    named += f"{some(shown(unknown[:11]), 10)}."
    targets = [nodes.find(name) or "" for name in request.options.target]
    others = roles.informative(nodes, keys + targets)
    if not lists_all and len(others) <= (0 if targets else 1):
        places = np.append(np.arange(len(ids)), np.full(len(unknown), -1))
        warning = f"{named} They count as nodes without a label."
        return nodes.take(places), pa.concat_arrays([ids, unknown]), [warning]
    if 2 * len(unknown) > len(wanted):
        raise DataError(f"{named} That is most of them.")
    return nodes, ids, [f"{named} Those edges are left out."]


def _owners(nodes: Table, ids: pa.Array, is_scoped: bool, request: Request) -> pa.Array | None:
    """The id of each node's graph."""
    if is_scoped:
        return pc.list_element(pc.split_pattern(ids, joining.WITHIN), 0)
    column = graph_column(nodes, request)
    return keys_of(nodes, column) if column and not ids.equals(nodes[column]) else None


def _many_graphs(
    nodes: Table,
    owners: pa.Array,
    edges: Table,
    pairs: Indices,
    graphs: Table | None,
    request: Request,
) -> Source | None:
    """None if the target belongs to the nodes."""
    nodes, ids, key = nodes.without([graph_column(nodes, request) or ""]), owners.unique(), "graph"
    warnings: list[str] = []
    if graphs is None:
        graphs = Table.of(nodes.name, len(ids), {key: ids})
    else:
        key = graph_column(graphs, request) or ""
        graphs, key = joining.keyed(graphs, ids, None, request, key, warnings)
        ids = pa.concat_arrays([listed := keys_of(graphs, key), ids]).unique()
        graphs = graphs.take(places_in(listed, ids))
    members = places_in(ids, owners)
    of_nodes = _shared(nodes.without(graphs.columns), members, len(ids))
    of_edges = _shared(edges.without([*graphs.columns, *of_nodes]), members[pairs[0]], len(ids))
    graphs = replace(graphs, columns=graphs.columns | of_nodes | of_edges)
    if not request.level:  # in a few new graphs, a node feature may be constant by chance
        nodes, edges = nodes.without(of_nodes), edges.without(of_edges)
    if not _is_about_graphs(graphs, key, nodes, request):
        return None
    for place in np.flatnonzero(members[pairs[0]] != members[pairs[1]])[:1]:
        raise DataError(f"{edges.name}, row {edges.rows[place]}: the edge joins two graphs.")
    order = np.argsort(members, kind="stable")  # each graph's nodes must lie together
    links, rows = _links(len(order), np.argsort(order)[pairs], edges)
    starts = np.searchsorted(members[order], np.arange(len(ids) + 1))
    return Source(
        Graphs("graph", starts, Attributes.of("node", len(order)), links),
        graphs,
        np.array(shown(ids), object),
        keys=[key],
        offers_features=True,
        parts={"node": (nodes, order), "edge": (edges, rows)},
        warnings=warnings,
    )


def _is_about_graphs(graphs: Table, key: str, nodes: Table, request: Request) -> bool:
    if request.level:
        return request.level == "graph"
    if targets := request.options.target:
        return bool(graphs.find(targets[0])) or not nodes.find(targets[0])
    return bool(roles.informative(graphs, [key]))


def _shared(table: Table, owners: Indices, count: int) -> dict[str, pa.Array]:
    """The columns that have one value in each graph, be it on every row or on one, by graph."""
    found = {}
    for name, cells in table.columns.items():
        filled = np.flatnonzero(as_numpy(pc.not_equal(cells, "")))
        places = np.full(count, -1)
        places[owners[filled]] = filled
        if len(filled) and cells.take(places[owners[filled]]).equals(cells.take(filled)):
            found[name] = table.only([name]).take(places)[name]
    return found


def _links(count: int, pairs: Indices, edges: Table) -> tuple[Links, Indices]:
    """Also the row of each arc, if there are columns to look up."""
    rows = np.arange(len(edges))[:, None] if edges.columns else None
    links = Links.between(
        count, pairs[0], pairs[1], Attributes.of("edge", len(edges), categories=rows)
    )
    bare = replace(links, attributes=Attributes.of("edge", len(links.indices)))
    return bare, links.attributes.categories.ravel()
