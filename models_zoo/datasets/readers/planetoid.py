"""Planetoid's pickles (Yang et al. 2016), opened through an allow-list."""

import codecs
import pickle
from collections import defaultdict
from io import BytesIO
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from models_zoo.datasets.archive import File
from models_zoo.datasets.graphs import UNLABELLED, Attributes, Graphs, Links
from models_zoo.datasets.readers.parts import checked_csr, find_parts
from models_zoo.datasets.splits import TEST, TRAIN, UNUSED, VALID
from models_zoo.errors import DataError

PATTERN = r"ind\.(?P<name>.+?)\.(?P<part>x|y|tx|ty|allx|ally|graph|test\.index)"
REQUIRED = ("allx", "ally", "tx", "ty", "graph", "test.index")
GIVEN_VALIDATION = 500


class _Sparse:
    """Takes the state of a pickled SciPy matrix, and runs nothing."""


ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("numpy", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("numpy", "_frombuffer"): np.empty(1).__reduce_ex__(5)[0],
    ("numpy", "scalar"): np.int64(0).__reduce__()[0],
    ("scipy", "csr_matrix"): _Sparse,
    ("scipy", "csr_array"): _Sparse,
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


def read(files: list[File]) -> Graphs | None:
    if not (parts := find_parts(files, PATTERN, REQUIRED)):
        return None
    try:
        return _assemble(parts)
    except DataError:
        raise
    except (ValueError, TypeError, AttributeError, LookupError, OverflowError) as error:
        raise DataError(f"The Planetoid files do not fit together: {error}") from error


def _assemble(parts: dict[str, File]) -> Graphs:
    known, held_out = _features(parts["allx"]), _features(parts["tx"])
    one_hot = np.concatenate([_load(parts["ally"]), _load(parts["ty"])])
    neighbours = _load(parts["graph"])
    test = np.array(parts["test.index"].read().split(), np.int64)
    # The file's rows, by node. CiteSeer has nodes that only the graph knows of.
    places = np.concatenate([np.arange(known.shape[0]), test])
    count = max(len(neighbours), len(places))
    if len(np.unique(places)) < len(places) or not 0 <= places.min() <= places.max() < count:
        raise DataError(f"{parts['test.index'].name} lists a node twice, or one that is unknown.")
    placing = csr_array(
        (np.ones(len(places), np.float32), (places, np.arange(len(places)))), (count, len(places))
    )
    labels = np.full(count, UNLABELLED)
    labels[places] = np.where(one_hot.any(axis=1), one_hot.argmax(axis=1), UNLABELLED)
    arcs = np.array([(a, b) for a, ends in neighbours.items() for b in ends], np.int64)

    given = None
    if "y" in parts:
        given, trained = np.full(count, UNUSED, np.int8), len(_load(parts["y"]))
        given[:trained], given[trained : trained + GIVEN_VALIDATION] = TRAIN, VALID
        given[test] = TEST
    return Graphs(
        level="node",
        starts=np.array([0, count]),
        nodes=Attributes.of("node", count, placing @ vstack([known, held_out], format="csr")),
        links=Links.between(count, *arcs.reshape(-1, 2).T),
        ids=np.arange(count).astype(str),
        labels=labels,
        classes=[str(number) for number in range(one_hot.shape[1])],
        given=given,
    )


def _load(file: File) -> Any:
    content = file.read()
    try:
        return _Unpickler(BytesIO(content), encoding="latin1").load()
    except Exception as error:  # a damaged pickle can raise anything
        raise DataError(f"{file.name} was refused: {error}.") from error


def _features(file: File) -> csr_array:
    matrix = _load(file)
    if isinstance(matrix, _Sparse):
        state = vars(matrix)
        return checked_csr(file.name, *(state[k] for k in ("data", "indices", "indptr", "_shape")))
    return csr_array(np.asarray(matrix, np.float32))
