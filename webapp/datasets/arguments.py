"""The data options of the commands."""

from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from models_zoo.datasets import DataOptions, Dataset, read_dataset, splits


def add_data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="an archive, a file or a folder")
    parser.add_argument(
        "--split", default="", metavar="NAME_OR_FILE", help="random, given or a CSV"
    )
    parser.add_argument("--split-seed", type=int, default=0, metavar="N")
    parser.add_argument("--metric", default="", metavar="NAME")
    parser.add_argument("--target", action="append", default=[], metavar="COLUMN")
    parser.add_argument("--feature", action="append", default=[], metavar="COLUMN")
    parser.add_argument("--id", default="", metavar="COLUMN")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def read_data(arguments: dict[str, Any]) -> Dataset:
    options = DataOptions(**{field.name: arguments[field.name] for field in fields(DataOptions)})
    is_file = options.split and not splits.is_name(options.split)
    return read_dataset(arguments["path"], options, Path(options.split) if is_file else None)
