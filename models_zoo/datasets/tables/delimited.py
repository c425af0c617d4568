"""CSV and its kin."""

import csv
import re
import unicodedata
from collections import Counter
from io import BytesIO, StringIO
from itertools import islice

import pandas as pd
import pyarrow as pa

from models_zoo.datasets import progress
from models_zoo.datasets.archive import File
from models_zoo.datasets.tables import layout
from models_zoo.datasets.tables.table import MAX_COLUMNS, TEXT, Table, as_cells
from models_zoo.errors import DataError

DELIMITERS = "\t;,|"
"""In the order in which a tie is settled: a comma is the likeliest to stand within a cell."""
HEAD_LINES = 200
CHUNK_CELLS = 2**21
# Comments, Excel's hint of the separator, and the fence round a table copied from a chat.
PREAMBLE = re.compile(r"(?:(?:[#%]+(?: [^\n]*)?|\"?sep=.\"?|```\w*|[ \t]*)\n)*")
csv.field_size_limit(2**31 - 1)


def read(file: File, has_header: bool | None = None) -> Table:
    content, head, comments = _content(file)
    delimiter = _delimiter(head)
    rows = _rows(head, delimiter)
    if not rows:
        return Table.of(file.name, 0, {})
    if (width := max(map(len, rows))) > MAX_COLUMNS:
        raise DataError(f"{file.name} has more than {MAX_COLUMNS:,} columns.")
    columns = _columns(file.name, content, delimiter, width)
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
    stream = StringIO("".join(f"{line.strip()}\n" for line in lines) if delimiter == " " else "")
    source = stream if delimiter == " " else lines
    return [row for row in csv.reader(source, delimiter=delimiter, skipinitialspace=True) if row]


def _columns(name: str, content: bytes, delimiter: str, width: int) -> list[pa.Array]:
    # A first line of our own fixes the width, with a spare column for a stray separator.
    stream = BytesIO(delimiter.join("x" * (width + 1)).encode() + b"\n" + content)
    pieces: list[list[pa.Array]] = [[] for _ in range(width + 1)]
    try:
        chunks = pd.read_csv(
            stream,
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(CHUNK_CELLS // width, 256),
        )
        for chunk in chunks:
            for column, cells in zip(pieces, chunk.to_numpy().T, strict=True):
                column.append(pa.array(cells, TEXT, from_pandas=True))
            progress.announce(f"Reading {name}", stream.tell() / len(stream.getvalue()))
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw", str(error)):
            raise layout.too_many_cells(name, int(found[1]) - 1) from error
        if found := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            raise DataError(f"{name}, row {found[1]}: a quote is never closed.") from error
        raise DataError(f"{name} is not a table: {error}") from error
    return [as_cells(pa.chunked_array(pieces.pop(0)))[1:] for _ in range(width + 1)]
