"""One graph as NumPy arrays: CSR matrices (Shchur et al.) or dense arrays (Platonov et al.)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_zoo.datasets.archive import File
from models_zoo.datasets.graphs import (
    UNLABELLED,
    Attributes,
    Graphs,
    Indices,
    Links,
    encode_labels,
)
from models_zoo.datasets.readers.parts import checked_csr
from models_zoo.datasets.splits import TEST, TRAIN, UNUSED, VALID
from models_zoo.errors import DataError, some

CSR_PARTS = ("data", "indices", "indptr", "shape")
MASKS = {TRAIN: "train", VALID: "val", TEST: "test"}
MAX_NODES = 200_000_000


class _Arrays:
    """Loads an array only when it is asked for, and never one that needs unpickling."""

    def __init__(self, files: list[File]) -> None:
        self.files = {file.path.stem: file for file in files if file.path.suffix == ".npy"}

    def get(self, *names: str) -> NDArray[Any] | None:
        """The first of those names that is there."""
        name = next((name for name in names if name in self.files), None)
        if name is None:
            return None
        try:
            with self.files[name].open() as stream:
                return np.lib.format.read_array(stream, allow_pickle=False)
        except ValueError as error:
            cause = (
                "it holds pickled objects, which can run code" if "pickle" in str(error) else error
            )
            raise DataError(f"The array '{name}' was refused: {cause}.") from error

    def csr(self, *prefixes: str) -> csr_array | None:
        for prefix in prefixes:
            if f"{prefix}indptr" in self.files:
                parts = (self.get(prefix + part) for part in CSR_PARTS)
                return checked_csr(f"'{prefix}*'", *parts)
        return None


def read(files: list[File]) -> Graphs | None:
    if not (arrays := _Arrays(files)).files:
        return None
    features = _features(arrays)
    spelled = arrays.get("labels", "node_labels", "y")
    sources, targets, listed = _edges(arrays)
    count = next((a.shape[0] for a in (features, spelled) if a is not None and a.ndim), listed)
    if not 0 < count <= MAX_NODES:
        raise DataError(f"The graph has {count:,} nodes. From 1 to {MAX_NODES:,} can be read.")
    labels, classes = _labels(spelled, arrays.get("class_names"), count)
    names = arrays.get("node_names")
    edge_features = _numbers(arrays, "edge_features", "edge_attr")
    return Graphs(
        level="node",
        starts=np.array([0, count]),
        nodes=Attributes.of("node", count, features),
        links=Links.between(
            count, sources, targets, Attributes.of("edge", len(sources), edge_features)
        ),
        ids=(np.arange(count) if names is None else _per_node("node_names", names, count)).astype(
            str
        ),
        labels=labels,
        classes=classes,
        given=_given(arrays, count),
    )


def _numbers(arrays: _Arrays, *names: str) -> NDArray[Any] | None:
    array = arrays.get(*names)
    if array is not None and (array.dtype.kind not in "biuf" or array.ndim not in (1, 2)):
        raise DataError(f"The array '{names[0]}' must be a table of numbers.")
    return array[:, None] if array is not None and array.ndim == 1 else array


def _features(arrays: _Arrays) -> NDArray[Any] | csr_array | None:
    sparse = arrays.csr("attr_", "attr_matrix.")
    return _numbers(arrays, "node_features", "attr_matrix", "x") if sparse is None else sparse


def _edges(arrays: _Arrays) -> tuple[Indices, Indices, int]:
    """Sources, targets, and the number of nodes that they imply."""
    if (adjacency := arrays.csr("adj_", "adj_matrix.")) is not None:
        return *adjacency.nonzero(), adjacency.shape[0]
    pairs = _numbers(arrays, "edges", "edge_index")
    if pairs is None:
        raise DataError(
            "The .npz has no edges: it needs 'edges', 'edge_index', or 'adj_data', 'adj_indices', "
            f"'adj_indptr' and 'adj_shape'. It holds {some(arrays.files, 10)}."
        )
    if pairs.size and (2 not in pairs.shape or (pairs != np.floor(pairs)).any()):
        raise DataError("The array of edges must hold pairs of node numbers.")
    by_column = pairs.shape[1] != 2 or (len(pairs) == 2 and "edges" not in arrays.files)
    ends = (pairs if by_column else pairs.T).reshape(2, -1)
    ends = ends if ends.dtype.kind == "i" else ends.astype(np.int64)
    return ends[0], ends[1], int(ends.max(initial=-1)) + 1


def _per_node(name: str, array: NDArray[Any], count: int) -> NDArray[Any]:
    if array.size != count:
        raise DataError(f"There are {count:,} nodes, but '{name}' has the shape {array.shape}.")
    return array.reshape(count)


def _labels(
    spelled: NDArray[Any] | None, names: NDArray[Any] | None, count: int
) -> tuple[NDArray[np.int64], list[str]]:
    if spelled is None:
        return np.full(count, UNLABELLED), []
    spelled = _per_node("labels", spelled, count)
    text = spelled.astype(str)
    if spelled.dtype.kind in "if":
        values = spelled[~np.isnan(spelled)]
        if (values != np.floor(values)).any():
            raise DataError("The labels are not whole numbers, so they cannot be classes.")
        if values.min(initial=0) == -1 and 0 in values:  # the custom for "unknown", unlike -1/1
            text[spelled == -1] = ""
    labels, classes = encode_labels(text)
    if names is not None and all(c.isdigit() and int(c) < names.size for c in classes):
        classes = [str(names.astype(str).flat[int(c)]) for c in classes]
    return labels, classes


def _given(arrays: _Arrays, count: int) -> NDArray[np.int8] | None:
    """The first of the file's splits."""
    given = np.full(count, UNUSED, np.int8)
    for part, name in MASKS.items():
        if (masks := _numbers(arrays, f"{name}_masks", f"{name}_mask")) is not None:
            first = masks[:, :1] if len(masks) == count else masks[:1]
            given[_per_node(f"{name}_masks", first, count).astype(bool)] = part
    return given if (given != UNUSED).any() else None
