"""Which columns are features, and their values as attributes."""

from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from models_zoo.datasets import roles
from models_zoo.datasets.dataset import Column, Inputs, Owner
from models_zoo.datasets.graphs import MAX_FEATURES, TAG_CODES, Attributes, Graphs, as_dense
from models_zoo.datasets.source import Source
from models_zoo.datasets.tables import values
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError, some

MAX_EDGE_CATEGORIES = 64
"""Edge features are dense, so each category costs a number for every edge."""


def tables_of(source: Source) -> dict[Owner, Table]:
    parts = {owner: table for owner, (table, _) in source.parts.items()}
    return {cast(Owner, source.inputs.level): source.table} | parts


def choose(source: Source, chosen: list[str], taken: list[str]) -> list[Column]:
    """Those chosen, or else those that the format offers. `taken` have another role."""
    found: list[Column] = []
    for owner, table in tables_of(source).items():
        free = table.without([*source.keys, *taken] if table is source.table else [])
        if chosen:
            names = list(dict.fromkeys(filter(None, map(free.find, chosen))))
        else:
            names = roles.informative(free, []) if source.offers_features else []
        described = [_described(owner, table, name) for name in names]
        found += [column for column in described if chosen or not _is_too_varied(column, table)]
    for name in chosen:
        if not any(tables_of(source)[c.owner].find(name) == c.name for c in found):
            if source.table.find(name) in [*source.keys, *taken]:
                raise DataError(f"'{name}' has another role, so it cannot be a feature.")
            others = source.table.without([*source.keys, *taken]).columns
            raise source.table.question(f"There is no column '{name}'.", "feature", others)
    return found


def attach(source: Source, columns: list[Column]) -> tuple[Inputs, list[str]]:
    """The inputs with those features, and warnings."""
    graphs, gaps = source.inputs, []
    if not isinstance(graphs, Graphs):
        if columns:
            raise DataError("An image's only features are its pixels.")
        return graphs, []
    for owner, table in tables_of(source).items():
        if not (own := [column for column in columns if column.owner == owner]):
            continue
        added, incomplete = _attributes(table, own)
        added = added.take(source.parts[owner][1]) if owner in source.parts else added
        gaps += incomplete
        if owner == "node":
            graphs = replace(graphs, nodes=_beside(graphs.nodes, added))
        elif owner == "edge":
            graphs = replace(graphs, links=replace(graphs.links, attributes=added))
        else:
            graphs = replace(graphs, extras=added)
    if absent := [column.name for column in columns if column.owner not in tables_of(source)]:
        raise DataError(f"The model needs columns that this data lacks: {some(absent, 10)}.")
    warning = (
        f"Missing, NaN or infinite values in {some(gaps, 10)} are marked as missing, "
        "and filled with the training part's mean."
    )
    return graphs, [warning] if gaps else []


def _described(owner: Owner, table: Table, name: str) -> Column:
    kind = values.kind_of(table, name)
    if kind == "vector":
        counts = values.items(table, name)[1]
        return Column(owner, name, kind, int(np.median(counts[counts > 0])))
    is_code = kind == "text" or (kind == "number" and roles.is_id_name(name))
    return Column(owner, name, "category" if is_code else "number" if kind == "empty" else kind)


def _is_too_varied(column: Column, table: Table) -> bool:
    is_coded = column.owner == "edge" and column.kind in ("category", "tags")
    return is_coded and pc.count_distinct(table[column.name]).as_py() > MAX_EDGE_CATEGORIES


def _attributes(table: Table, columns: list[Column]) -> tuple[Attributes, list[str]]:
    """Also the names of the columns with gaps."""
    if absent := [column.name for column in columns if not table.find(column.name)]:
        raise DataError(f"The model needs columns that {table.name} lacks: {some(absent, 10)}.")
    if sum(column.width for column in columns) > MAX_FEATURES:
        raise DataError(f"There are more than {MAX_FEATURES:,} features.")
    numbers, categories = [np.empty((len(table), 0), np.float32)], [np.empty((len(table), 0), int)]
    tags, gaps = None, []
    for column in columns:
        name = table.find(column.name) or ""
        if column.kind == "category":
            categories.append(values.codes(table[name])[:, None])
        elif column.kind == "tags":
            members, counts = values.items(table, name)
            codes, starts = values.codes(members[name], column.name), np.append(0, counts.cumsum())
            own = csr_array((np.ones(len(codes), bool), codes, starts), (len(table), TAG_CODES))
            own.sum_duplicates()
            tags = own if tags is None else tags + own
        else:
            block = _numbers(table, name, column)
            usable = abs(block) < np.finfo(np.float32).max
            numbers.append(np.where(usable, block, np.nan).astype(np.float32))
            gaps += [] if usable.all() else [f"'{name}'"]
    return Attributes(np.hstack(numbers), np.hstack(categories), tags), gaps


def _numbers(table: Table, name: str, column: Column) -> np.ndarray:
    if column.kind == "number":
        return values.numbers(table, name)[:, None]
    members, counts = values.items(table, name)
    for place in np.flatnonzero((counts > 0) & (counts != column.width))[:1]:
        raise DataError(
            f"{table.where(place, name)}: the list has {counts[place]} numbers, not {column.width}."
        )
    block = np.full((len(table), column.width), np.nan)
    block[counts > 0] = values.numbers(members, name).reshape(-1, column.width)
    return block


def _beside(own: Attributes, added: Attributes) -> Attributes:
    categories = np.hstack([own.categories, added.categories])
    return Attributes(np.hstack([as_dense(own.numbers), added.numbers]), categories, added.tags)
