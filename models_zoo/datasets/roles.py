"""Which columns are the id and the targets. What is unclear is asked, not guessed."""

import re

import numpy as np
import pyarrow.compute as pc

from models_zoo.datasets.source import Request, Source
from models_zoo.datasets.tables import values
from models_zoo.datasets.tables.table import Table, name_key
from models_zoo.errors import DataError

ID_NAME = re.compile(r"(?i:(^|[\W_])(c|u+|chembl)?id(x|s)?$|^id[\W_\d]|^index$)|[a-z]I[Dd]$")
TARGET_NAME = "target|labels?|y"
SPLIT_NAME = "split|set|subset|partition|folder"


def is_id_name(name: str) -> bool:
    return bool(ID_NAME.search(name)) or name_key(name) in ("nodeid", "molid", "graphid")


def identifies(table: Table, name: str) -> bool:
    """Whether the column tells rows apart and says nothing about them."""
    filled = table[name].filter(pc.not_equal(table[name], ""))
    distinct = pc.count_distinct(filled).as_py()
    if is_id_name(name):
        return 2 * distinct > len(table)
    if distinct < max(len(filled), 0.9 * len(table), 3):
        return False
    if (kind := values.kind_of(table, name)) != "number":
        return kind == "text"
    numbers = values.parsed(table, name)[0]
    numbers = numbers[np.isfinite(numbers)]
    counts = len(numbers) and ((np.diff(numbers) > 0).all() or np.ptp(numbers) < len(table))
    return bool(counts and not (numbers % 1).any())


def informative(table: Table, besides: list[str]) -> list[str]:
    """The columns that could be a target or a feature."""
    return [
        name
        for name in table.without(besides).columns
        if pc.count_distinct(table[name]).as_py() > 1
        and values.kind_of(table, name) not in ("text", "empty")
        and not identifies(table, name)
    ]


def choose_id(source: Source, request: Request, besides: list[str]) -> tuple[str, list[str]]:
    """The id column, if there is one, and any warning."""
    table = source.table
    if (chosen := request.column(table, "id")) or source.has_own_ids:
        return chosen or "", []
    free = table.without(source.keys + besides)
    able = [name for name in free.columns if identifies(table, name)]
    named = [name for name in able if is_id_name(name)]
    if len(named) > 1 and not request.level:
        raise table.question("Several columns could be the id.", "id", named)
    chosen, *others = named or able or free.named("(compound|mol(ecule)?)?name|title") or [""]
    warning = f"The ids come from '{chosen}'. Choose 'id' to take them from another column."
    return chosen, [warning] if others else []


def choose_targets(source: Source, request: Request, besides: list[str]) -> list[str]:
    table = source.table
    if chosen := [table.require(name, "target") for name in request.options.target]:
        return list(dict.fromkeys(chosen))
    if source.targets:
        return source.targets
    able = informative(table, source.keys + besides)
    named = table.only(able).named(TARGET_NAME)
    able = [name for name in able if values.kind_of(table, name) in ("number", "category")]
    if len(named) == 1 or len(able) == 1:
        return named if len(named) == 1 else able
    if able:
        raise table.question("Several columns could be the target.", "target", able)
    if others := list(table.without(source.keys).columns):
        raise table.question("No column looks like a target.", "target", others)
    raise DataError(
        "The data has no labels. Add a column of them, a table of nodes, or class folders."
    )
