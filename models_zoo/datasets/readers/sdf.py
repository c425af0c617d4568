"""SD files and molfiles. A record's title and data items are its columns."""

import re

from models_zoo.datasets import chemistry
from models_zoo.datasets.archive import File
from models_zoo.datasets.readers.parts import Record, given_by_names, molecule_source
from models_zoo.datasets.source import Request, Source, numbered
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError

ITEM = re.compile(r"^>[^<\n]*<(.+?)>[^\n>]*\n((?:(?!>[^<\n]*<).+\n)*)", re.MULTILINE)


def read(files: list[File], request: Request) -> Source | None:
    if not (chosen := [file for file in files if file.suffix in (".sdf", ".sd", ".mol")]):
        return None
    by_file = [_records(file) for file in chosen]
    if not (texts := [text for records in by_file for text in records]):
        raise DataError(f"{chosen[0].name} holds no molecules.")
    table = Table.of_records(chosen[0].name, [_columns(text) for text in texts])
    given = given_by_names([file.name for file in chosen], list(map(len, by_file)))
    molecules = chemistry.read(texts, chemistry.from_block)
    keys = table.named(".*smiles.*")
    return molecule_source(molecules, table, numbered(len(texts)), keys=keys, given=given)


def _records(file: File) -> list[str]:
    """Cut here and not by RDKit, so that a bad record keeps its place and its id."""
    text = "\n".join(file.text().splitlines()) + "\n"
    return [record for record in re.split(r"(?m)^\$\$\$\$.*\n", text) if record.strip()]


def _columns(record: str) -> Record:
    title = record.partition("\n")[0].strip()
    return ({"title": title} if title else {}) | dict(ITEM.findall(record))
