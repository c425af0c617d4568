"""A table as text. What its cells mean is decided later, and only for those that are used."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models_zoo.datasets.graphs import Indices
from models_zoo.errors import DataError, NeedsInput, some

TEXT = pa.large_string()
MAX_COLUMNS = 100_000
PREVIEW_ROWS, PREVIEW_COLUMNS = 6, 40


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, pa.Array]
    rows: Indices
    """Each row's number in the file, as a spreadsheet shows it."""
    decimal: str = "."
    """Its decimal mark; empty if nothing tells."""
    header: list[str] = field(default_factory=list)
    """As typed; empty if the file has none."""

    @classmethod
    def of(cls, name: str, count: int, columns: dict[str, Any]) -> Self:
        cells = {name: as_cells(values) for name, values in columns.items()}
        return cls(name, cells, np.arange(1, count + 1))

    @classmethod
    def of_records(cls, name: str, records: Sequence[dict[str, str]]) -> Self:
        names = dict.fromkeys(name for record in records for name in record)
        return cls.of(name, len(records), {n: [r.get(n) for r in records] for n in names})

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> pa.Array:
        return self.columns[name]

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(name): name for name in reversed(self.columns)}

    def find(self, name: str) -> str | None:
        """The column of that name, whatever its letter case and spacing."""
        return name if name in self.columns else self._by_key.get(name_key(name))

    def require(self, name: str, option: str) -> str:
        if (found := self.find(name)) is None:
            raise self.question(f"{self.name} has no column '{name}'.", option, self.columns)
        return found

    def named(self, pattern: str) -> list[str]:
        return [name for name in self.columns if re.fullmatch(pattern, name_key(name))]

    def take(self, places: Indices) -> Self:
        """A place of -1 gives a blank row."""
        chosen = pa.array(places, mask=places < 0)
        columns = {name: c.take(chosen).fill_null("") for name, c in self.columns.items()}
        return replace(self, columns=columns, rows=np.append(self.rows, 0)[places])

    def only(self, names: Iterable[str]) -> Self:
        return replace(self, columns={name: self[name] for name in names})

    def without(self, names: Iterable[str]) -> Self:
        unwanted = set(names)
        return self.only(name for name in self.columns if name not in unwanted)

    def with_header_as_row(self) -> "Table":
        """For a table that turns out to have no header."""
        pairs = zip(self.header, self.columns.values(), strict=True)
        columns = [pa.concat_arrays([as_cells([first]), rest]) for first, rest in pairs]
        rows = np.append(self.rows[:1] - 1 if len(self) else 1, self.rows)
        return replace(headed(self.name, [], columns, self.decimal), rows=rows)

    def where(self, place: int, name: str) -> str:
        return f"{self.name}, row {self.rows[place]}, column '{name}'"

    def question(self, doubt: str, option: str, candidates: Iterable[str]) -> NeedsInput:
        candidates, shown = list(candidates), list(self.columns)[:PREVIEW_COLUMNS]
        cells = [self[name][:PREVIEW_ROWS].to_pylist() for name in shown]
        preview = {
            "name": self.name,
            "columns": shown,
            "rows": [[cell[:80] for cell in row] for row in zip(*cells, strict=True)],
        }
        choices = some((f"'{name}'" for name in candidates), 20)
        return NeedsInput(
            f"{doubt} Choose '{option}' among: {choices}.",
            {"doubt": doubt, "option": option, "candidates": candidates, "preview": preview},
        )


def headed(name: str, header: list[str], columns: list[pa.Array], decimal: str) -> Table:
    """Columns without a name of their own are named by their place."""
    if len(columns) > MAX_COLUMNS:
        raise DataError(f"{name} has more than {MAX_COLUMNS:,} columns.")
    seen, named = Counter[str](), {}
    for number, cells in enumerate(columns):
        title = " ".join(header[number].split()) if header else ""
        seen[title] += 1
        numbered = f"{title} (column {number + 1})" if title else f"column {number + 1}"
        named[title if title and seen[title] == 1 else numbered] = cells
    return Table(name, named, np.arange(1, len(columns[0]) + 1 if columns else 1), decimal, header)


def stacked(tables: Sequence[Table]) -> Table:
    """One under another, with columns matched by name."""
    if len(tables) == 1:
        return tables[0]
    names = {name_key(name): name for table in reversed(tables) for name in table.columns}

    def cells(table: Table, name: str) -> pa.Array:
        return table[found] if (found := table.find(name)) else as_cells(pa.nulls(len(table)))

    columns = {name: pa.concat_arrays([cells(t, name) for t in tables]) for name in names.values()}
    rows = np.concatenate([table.rows for table in tables])
    return Table(some(table.name for table in tables), columns, rows, tables[0].decimal)


def as_cells(values: Any) -> pa.Array:
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    return pc.utf8_trim_whitespace(array.cast(TEXT).fill_null(""))


def as_numpy(array: pa.Array) -> Any:
    return array.to_numpy(zero_copy_only=False)


def name_key(name: str) -> str:
    return re.sub(r"[\s_.\-:]+", "", unicodedata.normalize("NFKC", name).casefold())
