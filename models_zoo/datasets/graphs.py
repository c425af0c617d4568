"""What every reader produces: graphs side by side in one adjacency matrix."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from models_zoo.errors import DataError, some

Level = Literal["node", "graph"]
Matrix: TypeAlias = NDArray[np.float32] | csr_array
Indices = NDArray[np.integer[Any]]

UNLABELLED = -1
MAX_FEATURES = 1_000_000
MAX_CLASSES = 10_000


@dataclass(frozen=True)
class Attributes:
    """The features of nodes or edges as the file has them, a row each."""

    numbers: Matrix
    categories: NDArray[np.int64]

    @classmethod
    def of(cls, owner: str, rows: int, numbers: Any = None, categories: Any = None) -> Self:
        """`numbers` and `categories` may be missing. Anything that could not train is refused."""
        numbers = np.empty((rows, 0)) if numbers is None else numbers
        categories = np.empty((rows, 0)) if categories is None else categories
        if numbers.shape[0] != rows or len(categories) != rows:
            listed = numbers.shape[0] if numbers.shape[0] != rows else len(categories)
            raise DataError(f"There are {rows:,} {owner}s, but features for {listed:,}.")
        if numbers.shape[1] > MAX_FEATURES:
            raise DataError(f"There are more than {MAX_FEATURES:,} {owner} features.")
        with np.errstate(over="ignore"):  # reported below
            numbers = numbers.astype(np.float32, copy=False)
        if isinstance(numbers, csr_array):
            columns = np.unique(numbers.indices[~np.isfinite(numbers.data)])
        else:
            columns = np.flatnonzero(~np.isfinite(numbers).all(axis=0))
        if len(columns):
            raise DataError(
                f"The {owner} features hold missing, NaN or infinite values in column "
                f"{some(columns + 1)} (counting from 1). Fill them in or remove the column."
            )
        return cls(numbers, categories.astype(np.int64))

    def take(self, rows: Indices) -> Self:
        return type(self)(self.numbers[rows], self.categories[rows])

    @property
    def width(self) -> int:
        """The number of features once categories are one-hot."""
        return self.numbers.shape[1] + sum(len(np.unique(c)) for c in self.categories.T)


@dataclass(frozen=True)
class Links:
    """Undirected edges as a symmetric CSR matrix, with attributes for each of its arcs."""

    indptr: Indices
    indices: Indices
    attributes: Attributes

    @classmethod
    def between(
        cls, nodes: int, sources: Indices, targets: Indices, attributes: Attributes | None = None
    ) -> Self:
        """Self-loops are dropped. A pair listed twice, in either direction, counts as its first."""
        for ends in (sources, targets):
            if len(unknown := ends[(ends < 0) | (ends >= nodes)]):
                raise DataError(f"Edges refer to nodes that do not exist: {some(unknown)}.")
        index = np.int32 if max(nodes, 2 * len(sources)) < 2**31 else np.int64
        proper = sources != targets
        low = np.minimum(sources, targets)[proper].astype(index)
        high = np.maximum(sources, targets)[proper].astype(index)
        if attributes is not None and attributes.width:
            first = np.unique(low.astype(np.int64) * nodes + high, return_index=True)[1]
            low, high, values = low[first], high[first], np.flatnonzero(proper)[first] + 1
        else:
            attributes, values = None, np.ones(len(low), bool)
        upper = csr_array((values, (low, high)), shape=(nodes, nodes))
        both = upper + upper.T
        both.sort_indices()
        arcs = attributes.take(both.data - 1) if attributes else Attributes.of("edge", both.nnz)
        return cls(
            both.indptr.astype(index, copy=False), both.indices.astype(index, copy=False), arcs
        )

    @property
    def degrees(self) -> Indices:
        return np.diff(self.indptr)


@dataclass(frozen=True)
class Graphs:
    """The examples are the nodes or the graphs, as `level` says, in the order of the file."""

    level: Level
    starts: Indices
    """Graph g holds the nodes from starts[g] up to starts[g + 1]."""
    nodes: Attributes
    links: Links
    ids: NDArray[np.str_]
    labels: NDArray[np.int64]
    classes: list[str]
    given: NDArray[np.int8] | None = None
    """The file's own split, where it has one."""

    def nodes_of(self, examples: Indices) -> Indices:
        return examples if self.level == "node" else spans(self.starts, examples)


def span_sizes(starts: Indices, rows: Indices) -> Indices:
    return starts[rows + 1] - starts[rows]


def spans(starts: Indices, rows: Indices) -> Indices:
    """All positions from starts[row] up to starts[row + 1], for one row after another."""
    sizes = span_sizes(starts, rows)
    return np.repeat(starts[rows] - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


def encode_labels(spelled: ArrayLike) -> tuple[NDArray[np.int64], list[str]]:
    """Class numbers and names, numbers sorted by value. A blank is no label."""
    names, labels = np.unique(np.asarray(spelled, str), return_inverse=True)
    if len(names) > MAX_CLASSES:
        raise DataError(
            f"The labels take more than {MAX_CLASSES:,} values, so they cannot be classes."
        )
    keys = [_label_key(name) for name in names.tolist()]
    spellings = dict(zip(keys, names.tolist(), strict=True))  # 1, +1 and 1.0 are one class
    classes = sorted(key for key in spellings if key[1])
    numbers = {key: number for number, key in enumerate(classes)}
    renumbered = np.array([numbers.get(key, UNLABELLED) for key in keys], np.int64)
    return renumbered[labels], [spellings[key] for key in classes]


def _label_key(name: str) -> tuple[float, str]:
    try:
        value = float(name)
    except ValueError:
        return np.inf, name
    return (np.inf, "") if np.isnan(value) else (value, "number")
