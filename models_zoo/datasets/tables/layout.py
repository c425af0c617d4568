"""Finds the table in a grid of cells: under titles, between blank rows, above a total."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models_zoo.datasets.tables import values
from models_zoo.datasets.tables.table import Table, as_numpy, headed, name_key
from models_zoo.errors import DataError

HEAD_ROWS = 100
USUAL_NAMES = re.compile(
    r".*smiles|(node|graph|mol)?id\d?|node\d?|source|target|from|src|label|class|split|position"
)


def table_of(
    name: str,
    grid: list[pa.Array],
    delimiter: str = "",
    skipped: int = 0,
    has_header: bool | None = None,
    titles: Sequence[str] = (),
) -> Table:
    """`skipped` lines stood above the grid. `titles` may serve where it has no header."""
    filled = np.zeros(len(grid[0]) if grid else 0, bool)
    for cells in grid:
        filled |= as_numpy(pc.not_equal(cells, ""))
    if not len(places := np.flatnonzero(filled)):
        return Table.of(name, 0, {})
    top = places[:HEAD_ROWS]
    head = list(zip(*(cells.take(top).to_pylist() for cells in grid), strict=True))
    first = 0 if has_header is False else _first_row(head, top)
    header = list(head[first]) if has_header is not False and _is_header(head[first]) else []
    places = places[first + bool(header) :]
    if header:  # files joined end to end repeat it
        places = np.setdiff1d(places, _rows_equal_to(header, grid), assume_unique=True)
    is_run = len(places) and places[-1] - places[0] + 1 == len(places)
    body = [c[places[0] : places[-1] + 1] if is_run else c.take(places) for c in grid]

    used = [n for n, c in enumerate(body) if (header and header[n]) or _first_filled(c) >= 0]
    if header and delimiter and not header[used[-1]]:
        row = places[_first_filled(body[used[-1]])]
        raise too_many_cells(name, row + skipped + 1)
    header = [header[n] for n in used] if header else list(titles) * (len(titles) == len(used))
    decimal = values.decimal_mark((cell for row in head for cell in row), delimiter)
    table = headed(name, header, [body[n] for n in used], decimal)
    return _without_total(replace(table, rows=places + skipped + 1))


def too_many_cells(name: str, row: int) -> DataError:
    return DataError(
        f"{name}, row {row}: there are more cells than the header has names. Name every column, "
        "and put quotes round a value that holds the separator, such as a decimal comma."
    )


def _first_row(head: list[tuple[str, ...]], places: Sequence[int] | np.ndarray) -> int:
    """The first full row, unless a header's words follow a blank row or a title."""
    width = sum(any(column) for column in zip(*head, strict=True))

    def is_full(row: tuple[str, ...]) -> bool:
        count = sum(map(bool, row))
        numbers = count > 1 and all(values.is_number(cell) for cell in row if cell)
        return numbers or count > 0.75 * width or (not row[0] and count == width - 1)

    full = [number for number, row in enumerate(head) if is_full(row)] or [0]
    parted = [n for n in range(1, min(len(head), 20)) if places[n] > places[n - 1] + 1]
    # In a narrow table, a title that holds the separator fills its row.
    is_phrase = any(" " in cell or cell.endswith(":") for cell in head[full[0]])
    below = [n for n in full[1:3] if is_phrase or _is_plainly_header(head[n])]
    parted = below + parted
    usual = (n for n in [*range(full[0] + 1), *parted] if _has_usual_name(head[n], width))
    return next(usual, full[0])


def _has_usual_name(row: tuple[str, ...], width: int) -> bool:
    names = [name_key(cell) for cell in row if cell]
    is_wide = len(names) >= min(width, 2) and not values.is_number(names[0])
    return is_wide and any(USUAL_NAMES.fullmatch(name) for name in names)


def _is_plainly_header(row: tuple[str, ...]) -> bool:
    names = [name_key(cell) for cell in row if cell]
    return "smiles" in names or all(map(USUAL_NAMES.fullmatch, names))


def _is_header(row: tuple[str, ...]) -> bool:
    """Names do not start with a number, apart from pandas' own 0, 1, 2 before a named column."""
    cells = [cell for cell in row if cell]
    counted = cells[:3] == ["0", "1", "2"] and not all(map(values.is_number, cells))
    return counted or not values.is_number(cells[0]) or not row[0]


def _rows_equal_to(header: list[str], grid: list[pa.Array]) -> np.ndarray:
    equal = np.ones(len(grid[0]), bool)
    for title, cells in zip(header, grid, strict=True):
        equal &= as_numpy(pc.equal(cells, title))
    return np.flatnonzero(equal)


def _first_filled(cells: pa.Array) -> int:
    return pc.index(pc.not_equal(cells, ""), True).as_py()


def _without_total(table: Table) -> Table:
    """Only a row that both says and is a total: a node may well be called Total."""
    last = [cells[-1].as_py() for cells in table.columns.values()] if len(table) > 2 else []
    if not any(re.fullmatch(r"(grand)?totals?|sum", name_key(cell)) for cell in last):
        return table
    for name in table.columns:
        if values.kind_of(table, name) == "number":
            numbers = values.parsed(table, name)[0]
            if np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3):
                return table.take(np.arange(len(table) - 1))
    return table
