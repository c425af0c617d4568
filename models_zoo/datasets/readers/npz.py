"""One graph as NumPy arrays: those of Shchur et al., of Platonov et al., or DGL's Reddit."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_zoo.datasets.archive import File, unzipped
from models_zoo.datasets.graphs import Attributes, Graphs, Indices, Links
from models_zoo.datasets.readers.parts import checked_csr, numbered_labels
from models_zoo.datasets.source import LABEL, Request, Source, numbered
from models_zoo.datasets.splits import TEST, TRAIN, UNUSED, VALID
from models_zoo.datasets.tables.table import Table
from models_zoo.errors import DataError, some

CSR_PARTS = ("data", "indices", "indptr", "shape")
MASKS = {TRAIN: "train", VALID: "val", TEST: "test"}
MAX_NODES = 200_000_000


class Arrays:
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


def read(files: list[File], request: Request) -> Source | None:
    packed = [file for file in files if file.suffix == ".npz"]
    with ExitStack() as stack:
        members = [member for file in packed for member in stack.enter_context(unzipped(file))]
        if len({member.name for member in members}) < len(members):
            raise DataError(f"There are several data sets: {some(f.name for f in packed)}.")
        arrays = Arrays(files + members)
        return _assemble(arrays) if arrays.files else None


def _assemble(arrays: Arrays) -> Source:
    features = _features(arrays)
    spelled = arrays.get("labels", "node_labels", "label", "y")
    sources, targets, count = _edges(arrays)
    described = spelled if features is None else features
    count = described.shape[0] if described is not None and described.ndim else count
    if not 0 < count <= MAX_NODES:
        raise DataError(f"The graph has {count:,} nodes. From 1 to {MAX_NODES:,} can be read.")
    columns = {} if spelled is None else _labels(spelled, arrays.get("class_names"), count)
    names = arrays.get("node_names")
    ids = numbered(count) if names is None else _per_node("node_names", names, count).astype(str)
    edges = Attributes.of("edge", len(sources), _numbers(arrays, "edge_features", "edge_attr"))
    graph = Graphs.single(
        Attributes.of("node", count, features), Links.between(count, sources, targets, edges)
    )
    table = Table.of("the data", count, columns)
    return Source(graph, table, ids, targets=list(columns), given=given_split(arrays, count))


def _numbers(arrays: Arrays, *names: str) -> NDArray[Any] | None:
    array = arrays.get(*names)
    if array is not None and (array.dtype.kind not in "biuf" or array.ndim not in (1, 2)):
        raise DataError(f"The array '{names[0]}' must be a table of numbers.")
    return array[:, None] if array is not None and array.ndim == 1 else array


def _features(arrays: Arrays) -> NDArray[Any] | csr_array | None:
    sparse = arrays.csr("attr_", "attr_matrix.")
    return (
        _numbers(arrays, "node_features", "attr_matrix", "feature", "x")
        if sparse is None
        else sparse
    )


def _edges(arrays: Arrays) -> tuple[Indices, Indices, int]:
    """Sources, targets, and the number of nodes that they imply."""
    if (adjacency := arrays.csr("adj_", "adj_matrix.")) is not None:
        return *adjacency.nonzero(), adjacency.shape[0]
    rows, columns = _numbers(arrays, "row"), _numbers(arrays, "col")
    if rows is not None and columns is not None and rows.shape == columns.shape:  # SciPy's COO
        pairs: NDArray[Any] | None = np.hstack([rows, columns])
    else:
        pairs = _numbers(arrays, "edges", "edge_index")
    if pairs is None:
        raise DataError(
            "The .npz has no edges: it needs 'edges', 'edge_index', or 'adj_data', 'adj_indices', "
            f"'adj_indptr' and 'adj_shape'. It holds {some(arrays.files, 10)}."
        )
    if pairs.size and (2 not in pairs.shape or (pairs.dtype.kind == "f" and (pairs % 1).any())):
        raise DataError("The array of edges must hold pairs of node numbers.")
    by_column = pairs.shape[1] != 2 or (len(pairs) == 2 and "edge_index" in arrays.files)
    ends = (pairs if by_column else pairs.T).reshape(2, -1)
    ends = ends if ends.dtype.kind == "i" else ends.astype(np.int64)
    return ends[0], ends[1], int(ends.max(initial=-1)) + 1


def _per_node(name: str, array: NDArray[Any], count: int) -> NDArray[Any]:
    if array.size != count:
        raise DataError(f"There are {count:,} nodes, but '{name}' has the shape {array.shape}.")
    return array.reshape(count)


def _labels(spelled: NDArray[Any], names: NDArray[Any] | None, count: int) -> dict[str, Any]:
    if spelled.ndim == 2 and len(spelled) == count and spelled.shape[1] > 1:
        is_one_hot = np.isin(spelled, (0, 1)).all() and (spelled.sum(axis=1) == 1).all()
        if not is_one_hot:
            return numbered_labels(spelled.astype(str))
        spelled = spelled.argmax(axis=1)
    spelled = _per_node("labels", spelled, count)
    text = spelled.astype(str)
    if spelled.dtype.kind in "iuf" and not np.nansum(spelled % 1):
        known = spelled >= (0 if 0 in spelled else -1)
        if np.all(known | (spelled == -1) | np.isnan(spelled)):
            text[~known] = ""  # -1 is the custom for "unknown", unless the labels are -1 and 1
        if names is not None and known.any() and 0 <= spelled[known].min() < names.size:
            numbers = np.where(known, spelled, 0).astype(int)
            if numbers.max() < names.size:
                text = np.where(known, names.astype(str).ravel()[numbers], "")
    return {LABEL: text}


def given_split(arrays: Arrays, count: int) -> NDArray[np.int8] | None:
    """The first of the file's splits."""
    given = np.full(count, UNUSED, np.int8)
    if (types := _numbers(arrays, "node_types")) is not None:  # Reddit counts the parts from 1
        types = _per_node("node_types", types, count)
        given[:] = np.where(np.isin(types, (1, 2, 3)), types - 1, UNUSED)
    for part, name in MASKS.items():
        if (masks := _numbers(arrays, f"{name}_masks", f"{name}_mask")) is not None:
            first = masks[:, :1] if len(masks) == count else masks[:1]
            given[_per_node(f"{name}_masks", first, count).astype(bool)] = part
    return given if (given != UNUSED).any() else None
