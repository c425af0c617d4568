"""Graphs side by side in one adjacency matrix."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from models_zoo.errors import DataError, some

Level = Literal["node", "graph"]
Matrix: TypeAlias = NDArray[np.float32] | csr_array
Indices = NDArray[np.integer[Any]]

MAX_FEATURES = 1_000_000
TAG_CODES = 2**62


@dataclass(frozen=True)
class Attributes:
    """The features of nodes or edges as the file has them, a row each."""

    numbers: Matrix
    """NaN where a table's cell is blank."""
    categories: NDArray[np.int64]
    tags: csr_array | None = None
    """A set of codes for each row, as the columns of its entries."""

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
        tags = None if self.tags is None else self.tags[rows]
        return type(self)(self.numbers[rows], self.categories[rows], tags)

    @property
    def width(self) -> int:
        """The number of features once categories and tags are one-hot."""
        codes = [*self.categories.T, *([] if self.tags is None else [self.tags.indices])]
        return self.numbers.shape[1] + sum(len(np.unique(column)) for column in codes)

    @property
    def is_empty(self) -> bool:
        return not self.numbers.shape[1] and not self.categories.shape[1] and self.tags is None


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
        if attributes is not None and not attributes.is_empty:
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
    extras: Attributes | None = None
    """Features of whole graphs."""
    descriptors: Attributes | None = None
    """What chemistry knows of whole molecules."""

    @classmethod
    def single(cls, nodes: Attributes, links: Links) -> Self:
        return cls("node", np.array([0, len(nodes.categories)]), nodes, links)

    def __len__(self) -> int:
        return int(self.starts[-1]) if self.level == "node" else len(self.starts) - 1

    def nodes_of(self, examples: Indices) -> Indices:
        return examples if self.level == "node" else spans(self.starts, examples)


def as_dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if isinstance(matrix, csr_array) else matrix


def span_sizes(starts: Indices, rows: Indices) -> Indices:
    return starts[rows + 1] - starts[rows]


def spans(starts: Indices, rows: Indices) -> Indices:
    """All positions from starts[row] up to starts[row + 1], for one row after another."""
    sizes = span_sizes(starts, rows)
    return np.repeat(starts[rows] - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


def run_sums(values: NDArray[Any], starts: Indices) -> NDArray[Any]:
    """The sum of the whole numbers from each start up to the next."""
    totals = np.concatenate([np.zeros(1, values.dtype), values.cumsum()])
    return np.diff(totals[starts])
