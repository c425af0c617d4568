"""A user's own split: a CSV with the header `id,split` or `position,split`."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

import numpy as np
from charset_normalizer import from_path
from numpy.typing import NDArray

from models_zoo.datasets.splits import PARTS, TEST, TRAIN, UNUSED, VALID, Split
from models_zoo.errors import DataError

SPELLINGS = PARTS | {"training": TRAIN, "val": VALID, "validation": VALID, "testing": TEST}
HEADER_LINES = 50
MAX_BYTES = 2**30


def read(path: Path, ids: NDArray[np.str_]) -> Split:
    if not path.is_file():
        raise DataError(f"The split '{path}' is neither 'random', 'given' nor a file.")
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"The split file is larger than {MAX_BYTES // 2**30} GiB.")
    text = str(from_path(path).best() or "")
    try:
        return _assign(*_rows(text), ids)
    except csv.Error as error:
        raise DataError(f"The split file is not a valid CSV: {error}") from error


def _rows(text: str) -> tuple[str, Iterator[tuple[int, str, str]]]:
    """The name of the key column, and (line, key, part) for each row under the header."""
    for delimiter in ",;\t|":
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for _, row in zip(range(HEADER_LINES), reader, strict=False):
            names = [cell.strip().lower() for cell in row]
            key = next((name for name in ("id", "position") if name in names), None)
            if key and "split" in names:
                columns = names.index(key), names.index("split")
                cells = ([r[c].strip() if c < len(r) else "" for c in columns] for r in reader)
                return key, ((reader.line_num, k, part) for k, part in cells if k or part)
    raise DataError("The split file must be a CSV with the header id,split or position,split.")


def _assign(column: str, rows: Iterator[tuple[int, str, str]], ids: NDArray[np.str_]) -> Split:
    keys = ids.tolist() if column == "id" else list(map(str, range(len(ids))))
    places = {key: place for place, key in enumerate(keys)}
    if len(places) < len(keys):
        raise DataError("The data set's ids are not unique. Use the header position,split.")
    split = np.full(len(ids), UNUSED, np.int8)
    for line, key, spelled in rows:
        where = f"Split file, line {line}"
        if (key.lower(), spelled.lower()) == (column, "split"):  # files joined end to end
            continue
        # Spreadsheets write 7 as 7.0.
        place = places.get(key, places.get(re.sub(r"[.,]0{1,2}$", "", key)))
        if place is None:
            known = f"They run from '{keys[0]}' to '{keys[-1]}'."
            raise DataError(f"{where}: the data has no {column} '{key[:60]}'. {known}")
        if not spelled:
            continue
        if (part := SPELLINGS.get(spelled.lower())) is None:
            raise DataError(f"{where}: '{spelled[:60]}' is not train, valid or test.")
        if split[place] not in (UNUSED, part):
            raise DataError(f"{where}: {column} '{key}' is already in another part.")
        split[place] = part
    return split
