"""The data options of the commands."""

from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.conf import settings

from models_zoo.datasets import DataOptions, Dataset, catalogue, splits
from models_zoo.datasets.options import TASKS
from models_zoo.errors import DataError, NeedsInput
from webapp.commands import progress_bar


def add_data_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, help="an archive, a file, a folder, or the name of a benchmark")
    add("--target", action="append", default=[], metavar="COLUMN", help="repeatable")
    add("--feature", action="append", default=[], metavar="COLUMN", help="repeatable")
    for option in ("--id", "--smiles", "--graph"):
        add(option, default="", metavar="COLUMN")
    add("--ends", nargs=2, default=[], metavar="COLUMN", help="the two that name an edge's nodes")
    add("--task", default="", choices=TASKS)
    add("--metric", default="", metavar="NAME")
    splitting = "random, scaffold, given, group:COLUMN, time:COLUMN or a CSV"
    add("--split", default="", metavar="NAME_OR_FILE", help=splitting)
    add("--split-seed", type=int, default=0, metavar="N")
    add("--json", action="store_true", help="print one JSON object")


def read_data(arguments: dict[str, Any]) -> Dataset:
    from models_zoo.datasets.reading import read_dataset  # slow to import, so --help does not

    options = DataOptions(**{field.name: arguments[field.name] for field in fields(DataOptions)})
    is_file = options.split and not splits.is_name(options.split)
    path: Path = arguments["path"]
    try:
        with progress_bar():
            if not path.exists() and (name := catalogue.find(str(path))):
                path = catalogue.fetch(name, settings.BENCHMARKS)
            return read_dataset(path, options, Path(options.split) if is_file else None)
    except NeedsInput as error:
        option = error.question["option"]
        raise DataError(str(error).replace(f"Choose '{option}'", f"Choose --{option}")) from error
