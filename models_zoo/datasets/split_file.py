"""A user's own split: a table with the header `id,split` or `position,split`."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets import archive, tables
from models_zoo.datasets.splits import SPELLINGS, UNUSED, Split
from models_zoo.errors import DataError


def read(path: Path, ids: NDArray[np.str_]) -> Split:
    if not path.is_file():
        raise DataError(f"The split '{path}' is neither the name of a split nor a file.")
    with archive.opened(path) as files:
        table = tables.read(files[0])[0]
    kind = next((name for name in ("id", "position") if table.find(name)), "")
    if not (key_column := table.find(kind)) or not (part_column := table.find("split")):
        raise DataError("The split file must be a CSV with the header id,split or position,split.")
    keys = ids.tolist() if kind == "id" else list(map(str, range(len(ids))))
    places = {key: place for place, key in enumerate(keys)}
    if len(places) < len(keys):
        raise DataError("The data set's ids are not unique. Use the header position,split.")
    split = np.full(len(ids), UNUSED, np.int8)
    cells = table[key_column].to_pylist(), table[part_column].to_pylist()
    for row, key, spelled in zip(table.rows, *cells, strict=True):
        where = f"Split file, line {row}"
        # Spreadsheets write 7 as 7.0.
        if (place := places.get(key, places.get(re.sub(r"[.,]0{1,2}$", "", key)))) is None:
            known = f"They run from '{keys[0]}' to '{keys[-1]}'."
            raise DataError(f"{where}: the data has no {kind} '{key[:60]}'. {known}")
        if not spelled:
            continue
        if (part := SPELLINGS.get(spelled.lower())) is None:
            raise DataError(f"{where}: '{spelled[:60]}' is not train, valid or test.")
        if split[place] not in (UNUSED, part):
            raise DataError(f"{where}: {kind} '{key}' is already in another part.")
        split[place] = part
    return split
