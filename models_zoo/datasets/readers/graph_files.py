"""GraphML, GML and GEXF: one graph, or many in one file or several."""

from collections.abc import Callable, Iterator

from models_zoo.datasets.archive import File
from models_zoo.datasets.readers import gml, network, xml_graphs
from models_zoo.datasets.readers.parts import Record, Records
from models_zoo.datasets.source import Request, Source
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError

PARSERS: dict[str, Callable[[File], Iterator[Records]]] = {
    ".gml": gml.graphs_in,
    ".graphml": xml_graphs.in_graphml,
    ".gexf": xml_graphs.in_gexf,
}


def read(files: list[File], request: Request) -> Source | None:
    if not (chosen := [file for file in files if file.suffix in PARSERS]):
        return None
    # Of one graph saved in several formats, any will do.
    chosen = [file for file in chosen if file.suffix == chosen[0].suffix]
    graphs: list[Record] = []
    nodes: list[Record] = []
    edges: list[Record] = []
    for file in chosen:
        found = list(PARSERS[file.suffix](file))
        for number, (own, its_nodes, its_edges) in enumerate(found):
            name = str(file.path.with_suffix(""))
            if len(found) > 1:
                within = own.get("id") or str(number)
                name = f"{name}/{within}" if len(chosen) > 1 else within
            own.pop("id", None)
            graphs.append({"folder": file.path.parent.name} | own | {"graph": name})
            nodes += [node | {"graph": name} for node in its_nodes]
            edges += [edge | {"graph": name} for edge in its_edges]
    name = chosen[0].name if len(chosen) == 1 else "the files"
    if not nodes or not all("id" in node for node in nodes):
        raise DataError(f"There is no graph in {name}, or it has a node without an id.")
    node_table, edge_table = Table.of_records(name, nodes), Table.of_records(name, edges)
    edge_table = edge_table.without(["key", "networkx_key"])  # they only number repeated edges
    ends = ["source", "target"]
    if not edges:
        edge_table = Table.of(name, 0, {column: [] for column in (*ends, "graph")})
    if not set(ends) <= set(edge_table.columns):
        raise DataError(f"The edges in {name} need a source and a target.")
    if len(graphs) == 1 and request.level != "graph":
        single = [node_table.without(["graph"])]
        return network.assemble(edge_table.without(["graph"]), ends, single, None, request, "id")
    graph_table = Table.of_records(name, graphs)
    return network.assemble(edge_table, ends, [node_table], graph_table, request, "id")
