"""What readers of formats with several files share."""

import re
from typing import Any

from scipy.sparse import csr_array

from models_zoo.datasets.archive import File
from models_zoo.errors import DataError, some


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


def checked_csr(name: str, data: Any, indices: Any, indptr: Any, shape: Any) -> csr_array:
    """The sparse kernels trust their indices, so a file's are checked in full."""
    try:
        matrix = csr_array((data, indices, indptr), shape=tuple(shape), dtype="float32")
        matrix.check_format(full_check=True)
    except (ValueError, TypeError, OverflowError) as error:
        raise DataError(f"{name} is not a valid sparse matrix: {error}") from error
    return matrix
