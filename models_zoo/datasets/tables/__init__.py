"""Tables, from whatever they were saved as."""

import re
from io import BytesIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineError

from models_zoo.datasets.archive import File, unzipped
from models_zoo.datasets.tables import delimited, layout
from models_zoo.datasets.tables.table import Table, as_cells, headed
from models_zoo.errors import DataError

TEXT = (".csv", ".tsv", ".tab", ".txt", ".smi", ".smiles", ".edges", ".edgelist", ".labels")
SHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
PROSE = re.compile(r"read_?me|licen[cs]e|copying|citation|release|change(s|log)|notes?$", re.I)


def tables_in(files: list[File]) -> list[Table]:
    wanted = [file for file in files if file.suffix in TEXT + SHEETS + PARQUET]
    wanted = [file for file in wanted if len(wanted) == 1 or not PROSE.match(file.path.stem)]
    tables = [table for file in wanted for table in read(file)]
    if tables and not any(table.columns for table in tables):
        raise DataError(f"{tables[0].name} is empty.")
    return [table for table in tables if table.columns]


def read(file: File) -> list[Table]:
    if file.suffix in PARQUET:
        return [_parquet(file)]
    return _sheets(file) if file.suffix in SHEETS else [delimited.read(file)]


def _sheets(file: File) -> list[Table]:
    if file.suffix != ".xls":
        with unzipped(file):  # for its limits
            pass
    try:
        sheets = pd.read_excel(
            BytesIO(file.read()), None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except (CalamineError, ValueError) as error:
        raise DataError(f"{file.name} is not a workbook that can be read: {error}") from error
    return [
        layout.table_of(
            f"{file.name}, sheet {name}" if len(sheets) > 1 else file.name,
            [as_cells(sheet[column]) for column in sheet],
        )
        for name, sheet in sheets.items()
        if len(sheets) == 1 or not PROSE.match(name)
    ]


def _parquet(file: File) -> Table:
    try:
        typed = pyarrow.parquet.read_table(BytesIO(file.read()))
        return headed(file.name, typed.column_names, [_as_text(c) for c in typed.columns], ".")
    except pa.ArrowException as error:
        raise DataError(f"{file.name} is not a Parquet table that can be read: {error}") from error


def _as_text(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    elif hasattr(column.type, "value_field"):  # any kind of list
        items = pc.binary_join(column.cast(pa.list_(pa.string())), ",")
        column = pc.binary_join_element_wise("[", items, "]", "")
    elif pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        column = pa.nulls(len(column))
    return as_cells(column)
