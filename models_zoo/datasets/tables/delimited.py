"""CSV and its kin."""

import csv
import re
import unicodedata
from collections import Counter
from io import BytesIO
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from models_zoo.datasets import progress
from models_zoo.datasets.archive import File
from models_zoo.datasets.tables import layout
from models_zoo.datasets.tables.table import MAX_COLUMNS, TEXT, Table, as_cells
from models_zoo.errors import DataError

DELIMITERS = "\t;,|"
"""In the order in which a tie is settled: a comma is the likeliest to stand within a cell."""
HEAD_LINES = 200
BLOCK_BYTES = 2**24
END = "\x03"
# Comments, Excel's hint of the separator, and the fence round a table copied from a chat.
PREAMBLE = re.compile(r"(?:(?:[#%]+(?: [^\n]*)?|\"?sep=.\"?|```\w*|[ \t]*)\n)*")
csv.field_size_limit(2**31 - 1)


def read(file: File, has_header: bool | None = None) -> Table:
    content, head, comments = _content(file)
    delimiter = _delimiter(head)
    rows = _rows(head, delimiter)
    if not rows:
        return Table.of(file.name, 0, {})
    if max(widths := list(map(len, rows))) > MAX_COLUMNS:
        raise DataError(f"{file.name} has more than {MAX_COLUMNS:,} columns.")
    columns = _columns(file.name, _unpadded(content, delimiter), delimiter, widths)
    # NumPy and SNAP put the header in the last comment.
    titles = next(iter(_rows([comments[-1].lstrip("#% ")], delimiter)), []) if comments else []
    return layout.table_of(file.name, columns, delimiter, len(comments), has_header, titles)


def _content(file: File) -> tuple[bytes, list[str], list[str]]:
    """All from the first row on, the first lines of that, and the lines before it."""
    text = unicodedata.normalize("NFC", file.text()).replace("\0", "").replace("\ufeff", "")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    start = preamble.end() if (preamble := PREAMBLE.match(text)) else 0
    content = text[start:].rstrip().removesuffix("```").encode()
    head = [line.decode() for line in islice(BytesIO(content), HEAD_LINES)]
    return content, head, text[:start].splitlines()


def _delimiter(head: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""

    def agreement(delimiter: str) -> int:
        widths = Counter(len(row) for row in _rows(head, delimiter) if len(row) > 1)
        return max(widths.values(), default=0)

    best, lines = max(DELIMITERS, key=agreement), sum(1 for line in head if line.strip())
    if 2 * agreement(best) >= lines or 2 * agreement(" ") <= lines:
        return best if agreement(best) else "\t"
    return " "


def _rows(lines: list[str], delimiter: str) -> list[list[str]]:
    lines = [line.strip() for line in lines] if delimiter == " " else lines
    return [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if row]


def _columns(name: str, content: bytes, delimiter: str, widths: list[int]) -> list[pa.Array]:
    """Arrow takes the rows of the usual width. Titles, short rows and the like are put back in."""
    width, odd = mode(reversed(widths)), dict[int, list[str]]()

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = next(iter(_rows([row.text], delimiter)), [])
        return "skip"

    # An open quote would silently swallow the rest of the file, and with it this last row.
    stream = BytesIO(content + f"\n{delimiter.join(END * width)}\n".encode())
    names, batches = list(map(str, range(width))), []
    try:
        for batch in pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(use_threads=False, block_size=BLOCK_BYTES, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        ):
            batches.append(batch)
            progress.announce(f"Reading {name}", min(len(batches) * BLOCK_BYTES / len(content), 1))
    except pa.ArrowInvalid as error:
        raise DataError(f"{name} is not a table, or a quote is never closed: {error}") from error
    count = sum(map(len, batches)) + len(odd)
    if count - 1 in odd or batches[-1][-1][-1].as_py() != END:
        raise DataError(f"{name}, row {count}: a quote is never closed.")
    for place, row in odd.items():
        if any(map(str.strip, row[max(widths) :])):
            raise layout.too_many_cells(name, place + 1)
    usual = [as_cells(column) for column in pa.Table.from_batches(batches).columns]
    if not odd:
        return [cells[:-1] for cells in usual]
    usual += [as_cells(pa.nulls(count - len(odd)))] * (max(widths) - width)
    order = np.argsort(np.append(np.delete(np.arange(count), list(odd)), list(odd)))[:-1]
    others = [
        as_cells([r[n] if n < len(r) else "" for r in odd.values()]) for n in range(len(usual))
    ]
    return [pa.concat_arrays(pair).take(order) for pair in zip(usual, others, strict=True)]


def _unpadded(content: bytes, delimiter: str) -> bytes:
    """Arrow knows neither runs of spaces between cells, nor a space before a quote."""
    if delimiter != " ":
        return content.replace(f'{delimiter} "'.encode(), f'{delimiter}"'.encode())
    content = content.replace(b"\t", b" ")
    return re.sub(rb"(?m)^ +| +$| +(?= )", b"", content)
