"""The pickles of published formats, opened through an allow-list."""

import codecs
import pickle
from collections import defaultdict
from io import BytesIO
from typing import Any

import numpy as np

from models_zoo.datasets.archive import File
from models_zoo.errors import DataError


class Sparse:
    """Takes the state of a pickled SciPy matrix, and runs nothing."""


ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("numpy", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("numpy", "_frombuffer"): np.empty(1).__reduce_ex__(5)[0],
    ("numpy", "scalar"): np.int64(0).__reduce__()[0],
    ("scipy", "csr_matrix"): Sparse,
    ("scipy", "csr_array"): Sparse,
    ("collections", "defaultdict"): defaultdict,
    ("__builtin__", "list"): list,
    ("builtins", "list"): list,
    ("_codecs", "encode"): lambda text, _: codecs.encode(text, "latin1"),
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (key := (module.partition(".")[0], name)) not in ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which could run code")
        return ALLOWED[key]


def load(file: File) -> Any:
    content = file.read()
    try:
        return _Unpickler(BytesIO(content), encoding="latin1").load()
    except Exception as error:  # a damaged pickle can raise anything
        raise DataError(f"{file.name} was refused: {error}.") from error
