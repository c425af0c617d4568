"""From a file's attributes to the numbers that a network reads. Fitted on the training part."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from models_zoo.datasets.graphs import (
    Attributes,
    Graphs,
    Indices,
    Matrix,
    as_dense,
    run_sums,
    spans,
)
from models_zoo.errors import DataError

MOSTLY_ZERO = 0.5
SPARSE_BELOW = 0.15
"""The density under which a sparse product beats a dense one."""
NARROW = 16
MAX_DEGREE = 64
BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Encoder:
    """Numbers become (x - shift) / scale. Categories and tags are one-hot, or zeros if unseen."""

    shift: list[float]
    scale: list[float]
    vocabularies: list[list[int]]
    tags: list[int] = field(default_factory=list)
    means: list[float] = field(default_factory=list)
    """What a missing number is taken to be."""
    gaps: list[int] = field(default_factory=list)
    """The columns in which numbers were missing. Each has a further feature that says so."""

    @classmethod
    def fit(cls, attributes: Attributes) -> Self:
        numbers = attributes.numbers
        rows, columns = numbers.shape
        shift, scale, means, gaps = np.zeros(columns), np.ones(columns), [], []
        if not isinstance(numbers, csr_array):
            known = ~np.isnan(numbers)
            sums = numbers.sum(axis=0, dtype=float, where=known)
            means = (sums / known.sum(axis=0).clip(1)).tolist()
            gaps = np.flatnonzero(~known.all(axis=0)).tolist()
            numbers = _filled(numbers, means)
        if rows and columns and _density(numbers) < MOSTLY_ZERO:
            # Counts and flags keep their zeros: standardising would blow up the rare ones.
            scale = abs(csr_array(numbers)).max(axis=0).toarray()
        elif rows and columns:
            dense = as_dense(numbers)
            shift = dense.mean(axis=0, dtype=float)
            blocks = np.split(dense, range(BLOCK_ROWS, rows, BLOCK_ROWS))
            scale = np.sqrt(sum(np.square(block - shift).sum(axis=0) for block in blocks) / rows)
        scale = np.where(scale > 1e-7 * abs(shift) + 1e-30, scale, 1)
        vocabularies = [np.unique(column).tolist() for column in attributes.categories.T]
        tags = [] if attributes.tags is None else np.unique(attributes.tags.indices).tolist()
        return cls(shift.tolist(), scale.tolist(), vocabularies, tags, means, gaps)

    @property
    def width(self) -> int:
        return len(self.scale) + sum(map(len, [*self.vocabularies, self.tags, self.gaps]))

    def encode(self, attributes: Attributes, owner: str) -> Matrix:
        numbers, categories = attributes.numbers, attributes.categories
        rows, expected = len(categories), (len(self.scale), len(self.vocabularies))
        if not rows or not self.width:
            return np.zeros((rows, self.width), np.float32)
        if (found := (numbers.shape[1], categories.shape[1])) != expected:
            raise DataError(
                f"The model needs {expected[0]:,} numeric and {expected[1]:,} categorical {owner} "
                f"features, but this data has {found[0]:,} and {found[1]:,}."
            )
        shift, scale = np.array(self.shift, np.float32), np.array(self.scale, np.float32)
        blocks = [_one_hot(c, v) for c, v in zip(categories.T, self.vocabularies, strict=True)]
        if self.tags:
            blocks.append(_many_hot(attributes.tags, rows, self.tags))
        if self.gaps:
            blocks.append(csr_array(np.isnan(as_dense(numbers[:, self.gaps])), dtype=np.float32))
        numbers = _filled(numbers, self.means)
        if shift.any():
            numbers = as_dense(numbers) - shift
        filled = _density(numbers) * len(scale) + sum(block.nnz for block in blocks) / rows
        if self.width > NARROW and filled < SPARSE_BELOW * self.width:
            scaled = csr_array(numbers, copy=True)
            scaled.data /= scale[scaled.indices]
            return csr_array(hstack([scaled, *blocks], format="csr"))
        dense = np.divide(as_dense(numbers), scale, out=numbers if shift.any() else None)
        return np.hstack([dense, *map(as_dense, blocks)]) if blocks else dense


@dataclass(frozen=True)
class Featuriser:
    structural: bool
    """Whether node features are made from degrees, for want of any others."""
    nodes: Encoder
    edges: Encoder
    extras: Encoder | None = None
    descriptors: Encoder | None = None

    @classmethod
    def fit(cls, graphs: Graphs, examples: Indices) -> Self:
        structural = graphs.nodes.is_empty
        nodes, arcs = graphs.nodes_of(examples), graphs.links.attributes
        if not arcs.is_empty:
            arcs = arcs.take(spans(graphs.links.indptr, nodes))
        own = (_structure(graphs) if structural else graphs.nodes).take(nodes)
        wholes = (
            Encoder.fit(w.take(examples)) if w else None
            for w in (graphs.extras, graphs.descriptors)
        )
        return cls(structural, Encoder.fit(own), Encoder.fit(arcs), *wholes)

    @property
    def widths(self) -> list[int]:
        encoders = self.nodes, self.edges, self.extras, self.descriptors
        return [encoder.width if encoder else 0 for encoder in encoders]

    def encode(self, graphs: Graphs) -> tuple[Matrix, Matrix]:
        """Node features, which may be sparse, and dense ones of arcs."""
        nodes = self.nodes.encode(_structure(graphs) if self.structural else graphs.nodes, "node")
        return nodes, as_dense(self.edges.encode(graphs.links.attributes, "edge"))

    def encode_wholes(self, graphs: Graphs) -> list[Matrix]:
        """Each graph's extra features, and its descriptors."""
        none = Attributes.of("graph", len(graphs))
        pairs = (self.extras, graphs.extras), (self.descriptors, graphs.descriptors)
        return [
            as_dense(encoder.encode(attributes or none, "graph") if encoder else none.numbers)
            for encoder, attributes in pairs
        ]


def _structure(graphs: Graphs) -> Attributes:
    links, degrees = graphs.links, graphs.links.degrees
    around = run_sums(degrees[links.indices], links.indptr) / degrees.clip(1)
    numbers = np.log1p(np.column_stack([degrees, around]))
    return Attributes.of("node", len(degrees), numbers, degrees.clip(0, MAX_DEGREE)[:, None])


def _one_hot(column: Indices, vocabulary: list[int]) -> csr_array:
    rows = np.flatnonzero(np.isin(column, vocabulary))
    places = np.searchsorted(vocabulary, column[rows])
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, places)), shape=(len(column), len(vocabulary)))


def _many_hot(tags: csr_array | None, rows: int, vocabulary: list[int]) -> csr_array:
    if tags is None:
        return csr_array((rows, len(vocabulary)), dtype=np.float32)
    each = _one_hot(tags.indices, vocabulary)
    return csr_array((each.data, each.indices, each.indptr[tags.indptr]), (rows, len(vocabulary)))


def _filled(numbers: Matrix, means: list[float]) -> Matrix:
    if isinstance(numbers, csr_array) or not (missing := np.isnan(numbers)).any():
        return numbers
    return np.where(missing, np.array(means, np.float32), numbers)


def _density(matrix: Matrix) -> float:
    filled = np.count_nonzero(matrix.data if isinstance(matrix, csr_array) else matrix)
    return filled / max(1, matrix.shape[0] * matrix.shape[1])
