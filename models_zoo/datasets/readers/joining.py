"""Joins tables of nodes to the ids that edges refer to. Ids are compared as typed."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models_zoo.datasets import roles
from models_zoo.datasets.graphs import Indices
from models_zoo.datasets.source import Request, numbered
from models_zoo.datasets.tables.table import TEXT, Table, as_cells, as_numpy
from models_zoo.errors import DataError, some

WITHIN = "\x1f"
"""Stands between a graph's id and a node's, where nodes are numbered anew in each graph."""
POSITION = "row number"
STRAY_SHARE = 0.001
"""Published tables list the odd node twice. More than this, and the ids are not what they seem."""


def keys_of(table: Table, name: str, graph: str | None = None) -> pa.Array:
    """Spreadsheets write 7 as 7.0, which is the one difference that is overlooked."""
    cells = table[name]
    has_points = pc.any(pc.match_substring(cells, ".")).as_py()
    if has_points and pc.all(pc.match_substring_regex(cells, r"^\d*(\.0+)?$")).as_py():
        cells = pc.replace_substring_regex(cells, r"\.0+$", "")
    if graph is None:
        return cells
    return pc.binary_join_element_wise(keys_of(table, graph), cells, pa.scalar(WITHIN, TEXT))


def places_in(known: pa.Array, keys: pa.Array) -> Indices:
    """-1 for a key that is not known."""
    return as_numpy(pc.index_in(keys, known).fill_null(-1)).copy()


def shown(keys: pa.Array) -> list[str]:
    return [key.replace(WITHIN, "/") for key in keys.to_pylist()]


def keyed(
    table: Table,
    wanted: pa.Array,
    graph: str | None,
    request: Request,
    key: str,
    warnings: list[str],
) -> tuple[Table, str]:
    """The table, and the column of it that holds the `wanted` ids. It may add to the warnings."""
    if not key and not (key := _key_column(table, wanted, graph, request)):
        table, key = _by_position(table, wanted, graph), POSITION
    refuse_blank_ids(table, key)
    keys = keys_of(table, key, graph)
    firsts = places_in(keys, keys)
    repeats = np.flatnonzero(firsts != np.arange(len(table)))
    differs = np.zeros(len(repeats), bool)
    for cells in table.columns.values() if len(repeats) else ():
        differs |= as_numpy(pc.not_equal(cells.take(repeats), cells.take(firsts[repeats])))
    doubts = [
        f"{table.where(place, key)}: the id '{table[key][place].as_py()[:60]}' is "
        f"already in row {table.rows[firsts[place]]}, with other values."
        for place in repeats[differs][:5]
    ]
    if differs.sum() > STRAY_SHARE * len(table):
        raise DataError(doubts[0])
    warnings += [f"{doubt} The first row counts." for doubt in doubts]
    return (table.take(np.unique(firsts)) if len(repeats) else table), key


def refuse_blank_ids(table: Table, name: str) -> None:
    for place in np.flatnonzero(as_numpy(pc.equal(table[name], "")))[:1]:
        raise DataError(f"{table.where(place, name)}: the id is missing.")


def refuse_near_misses(unknown: pa.Array, known: pa.Array) -> None:
    """An id that has lost its zeros or its capitals is no new node."""

    def loosely(keys: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(pc.utf8_lower(keys), f"(^|{WITHIN})0+(.)", r"\1\2")

    places = places_in(loosely(known), loosely(unknown))
    for place in np.flatnonzero(places >= 0)[:1]:
        given, meant = shown(unknown.take([place]))[0], shown(known.take([places[place]]))[0]
        raise DataError(
            f"Edges refer to unknown ids ({some(shown(unknown[:6]))}). '{given}' looks like the "
            f"node '{meant}', but ids are kept as typed. Write them alike in both tables."
        )


def _key_column(table: Table, wanted: pa.Array, graph: str | None, request: Request) -> str:
    scores = {}
    for name in table.without([graph or ""]).columns:
        keys = keys_of(table, name, graph)
        is_named = roles.is_id_name(name) or bool(re.fullmatch("(?i)node|name|vertex", name))
        if 2 * pc.count_distinct(keys).as_py() > len(table):
            found = pc.sum(pc.is_in(wanted, keys)).as_py() or 0
            if (is_named and (found or not len(wanted))) or 2 * found > min(
                len(wanted), len(table)
            ):
                scores[name] = found, is_named
    top = max(scores.values(), default=(0, False))
    if (chosen := table.find(request.options.id)) in scores and scores[chosen][0] == top[0]:
        return chosen
    best = [name for name, score in scores.items() if score == top]
    if any(not table[name].equals(table[best[0]]) for name in best):
        raise table.question("Several columns hold the ids that the edges refer to.", "id", best)
    return best[0] if best else ""


def _by_position(table: Table, wanted: pa.Array, graph: str | None) -> Table:
    """A table without ids lists its nodes in the order of their numbers."""
    if not graph and not any(map(roles.is_id_name, table.columns)):
        for first in (0, 1):
            numbers = as_cells(numbered(len(table), first))
            if pc.all(pc.is_in(wanted, numbers)).as_py():
                return replace(table, columns={POSITION: numbers} | table.columns)
    raise DataError(
        f"No column of {table.name} holds the ids that the edges refer to, such as "
        f"{some(shown(wanted[:6]))}. Ids are kept as typed, so write them alike in both tables."
    )
