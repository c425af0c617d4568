"""Geom-GCN's text files (Pei et al. 2020), with features in full or as lists of indices."""

from dataclasses import replace

import pyarrow.compute as pc

from models_zoo.datasets.archive import File, unzipped
from models_zoo.datasets.readers import network, npz
from models_zoo.datasets.readers.parts import find_parts
from models_zoo.datasets.source import LABEL, Request, Source
from models_zoo.datasets.tables import delimited
from models_zoo.datasets.tables.table import as_cells
from models_zoo.errors import DataError

PATTERN = r"(?P<name>out1)_(?P<part>graph_edges|node_feature_label)\.txt"


def read(files: list[File], request: Request) -> Source | None:
    if not (parts := find_parts(files, PATTERN, ("graph_edges", "node_feature_label"))):
        return None
    edges, nodes = (delimited.read(parts[part]) for part in ("graph_edges", "node_feature_label"))
    if len(nodes.columns) != 3 or len(edges.columns) != 2:
        raise DataError("Geom-GCN's nodes have an id, features and a label; its edges two ids.")
    ids, features, labels = nodes.columns.values()
    lists = as_cells(pc.replace_substring_regex(features, "^(.*)$", r"[\1]"))
    nodes = replace(nodes, columns={"id": ids, "features": lists, LABEL: labels})
    source = network.assemble(edges, list(edges.columns), [nodes], None, request, key="id")
    source = replace(source, targets=[LABEL])
    masks = sorted((f for f in files if f.suffix == ".npz"), key=lambda file: file.name)
    if not masks or set(source.ids) != set(map(str, range(len(source.ids)))):
        return source
    with unzipped(masks[0]) as members:
        given = npz.given_split(npz.Arrays(members), len(source.ids))
    return replace(source, given=None if given is None else given[source.ids.astype(int)])
