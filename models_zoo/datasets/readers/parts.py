"""What readers share."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_zoo.datasets.archive import File
from models_zoo.datasets.chemistry import Molecules
from models_zoo.datasets.dataset import Inputs
from models_zoo.datasets.source import LABEL, Source
from models_zoo.datasets.splits import SPELLINGS, UNUSED, Split
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError, some

Record = dict[str, str]
Records = tuple[Record, list[Record], list[Record]]
"""The attributes of a graph, of its nodes and of its edges."""


def find_parts(files: list[File], pattern: str, required: tuple[str, ...]) -> dict[str, File]:
    """The files whose names match, by the pattern's group `part`. Empty where none does."""
    matches = [(m, f) for f in files if (m := re.fullmatch(pattern, f.name, re.IGNORECASE))]
    sets = sorted({str(file.path.parent / match["name"].lower()) for match, file in matches})
    if len(sets) > 1:
        raise DataError(f"The archive holds several data sets ({some(sets)}). Upload one of them.")
    parts = {match["part"].lower(): file for match, file in matches}
    if parts and (missing := [part for part in required if part.lower() not in parts]):
        found = some(file.name for file in parts.values())
        raise DataError(f"The data set is incomplete: no '{some(missing)}' file beside {found}.")
    return parts


def labelled(inputs: Inputs, ids: NDArray[np.str_], labels: Any, **more: Any) -> Source:
    """For a format whose only column, if it has any, is its classes."""
    columns = {} if labels is None else {LABEL: labels}
    table = Table.of("the data", len(ids), columns)
    return Source(inputs, table, ids, targets=list(columns), has_classes=True, **more)


def molecule_source(molecules: Molecules, table: Table, ids: Any, **more: Any) -> Source:
    own: dict[str, Any] = {"smiles": molecules.smiles, "errors": molecules.errors}
    own |= {"has_own_ids": False, "default_split": "scaffold"}
    return Source(molecules.graphs, table, ids, **own, **more)


def part_named(name: str) -> int:
    """The part of a split that a name such as seg_train or Validation Set stands for."""
    words = re.findall(r"[a-z]+", name.lower())
    parts = {SPELLINGS.get(re.sub("(set|data)$", "", word), UNUSED) for word in words} - {UNUSED}
    return parts.pop() if len(parts) == 1 else UNUSED


def given_by_names(names: list[str], sizes: list[int]) -> Split | None:
    """The split of files such as train.csv and test.csv."""
    parts = np.array([part_named(name) for name in names], np.int8)
    return np.repeat(parts, sizes) if len(set(parts) - {UNUSED}) > 1 else None


def numbered_labels(values: NDArray[Any]) -> dict[str, Any]:
    """A column for each target."""
    if values.shape[1] == 1:
        return {LABEL: values[:, 0]}
    return {f"{LABEL} {number}": column for number, column in enumerate(values.T, 1)}


def checked_csr(name: str, data: Any, indices: Any, indptr: Any, shape: Any) -> csr_array:
    """The sparse kernels trust their indices, so a file's are checked in full."""
    try:
        matrix = csr_array((data, indices, indptr), shape=tuple(shape), dtype="float32")
        matrix.check_format(full_check=True)
    except (ValueError, TypeError, OverflowError) as error:
        raise DataError(f"{name} is not a valid sparse matrix: {error}") from error
    return matrix
