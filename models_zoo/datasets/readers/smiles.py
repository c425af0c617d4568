"""Tables with a column of SMILES: one, or one for each part of a split."""

import numpy as np

from models_zoo.datasets import chemistry
from models_zoo.datasets.readers.parts import given_by_names, molecule_source
from models_zoo.datasets.source import Request, Source
from models_zoo.datasets.tables.table import Table, stacked
from models_zoo.errors import DataError, some

SAMPLE = 30


def read(tables: list[Table], request: Request) -> Source | None:
    found = [located for table in tables if (located := _located(table, request))]
    if not found:
        return None
    if len(found) < len(tables):
        others = [t.name for t in tables if all(t.name != f.name for f, _ in found)]
        warnings = [f"Left out, as they have no column of SMILES: {some(others)}."]
    else:
        warnings = []
    table, columns = stacked([t for t, _ in found]), [column for _, column in found]
    if len({table.find(column) for column in columns}) > 1:
        raise DataError(f"The tables name their SMILES differently: {some(columns)}.")
    column = table.find(columns[0]) or ""
    texts = table[column].to_pylist()
    given = given_by_names([t.name for t, _ in found], [len(t) for t, _ in found])
    molecules = chemistry.read(texts, chemistry.from_smiles)
    ids = np.array(texts, object)
    return molecule_source(molecules, table, ids, keys=[column], given=given, warnings=warnings)


def _located(table: Table, request: Request) -> tuple[Table, str] | None:
    if len(table) and (chosen := request.column(table, "smiles")):
        return table, chosen
    if not len(table):  # a lone molecule looks like a header
        is_row = any(map(chemistry.is_smiles, table.header[:1]))
        return _located(table.with_header_as_row(), request) if is_row else None
    named = table.named(".*smiles?.*|smi")
    able = [
        name for name in named or table.columns if _holds_molecules(table, name, request)
    ] or named
    plain = table.only(able).named("smiles")
    if len(able) > 1 and not plain:
        raise table.question("Several columns hold molecules.", "smiles", able)
    if able and not named and table.header and chemistry.is_smiles(able[0]):
        return _located(table.with_header_as_row(), request)
    return (table, (plain or able)[0]) if able else None


def _holds_molecules(table: Table, name: str, request: Request) -> bool:
    """Letters such as C, N and O are valid SMILES too, but a column of them holds categories."""
    step = max(1, len(table) // SAMPLE)
    cells = set(table[name].take(np.arange(0, len(table), step)).to_pylist()) - {""}
    valid = [cell for cell in cells if chemistry.is_smiles(cell)]
    return 2 * len(valid) > len(cells) and (request.molecules or max(map(len, valid)) > 2)
