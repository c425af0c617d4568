"""From a file's attributes to the numbers that a network reads. Fitted on the training part."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from models_zoo.datasets.graphs import Attributes, Graphs, Indices, Matrix, spans
from models_zoo.errors import DataError

MOSTLY_ZERO = 0.5
SPARSE_BELOW = 0.15
"""The density under which a sparse product beats a dense one."""
NARROW = 16
MAX_DEGREE = 64
BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Encoder:
    """Numbers become (x - shift) / scale. Categories are one-hot, and all zeros if unseen."""

    shift: list[float]
    scale: list[float]
    vocabularies: list[list[int]]

    @classmethod
    def fit(cls, attributes: Attributes) -> Self:
        numbers = attributes.numbers
        rows, columns = numbers.shape
        shift, scale = np.zeros(columns), np.ones(columns)
        if rows and columns and _density(numbers) < MOSTLY_ZERO:
            # Counts and flags keep their zeros: standardising would blow up the rare ones.
            scale = abs(csr_array(numbers)).max(axis=0).toarray()
        elif rows and columns:
            dense = _dense(numbers)
            shift = dense.mean(axis=0, dtype=float)
            blocks = np.split(dense, range(BLOCK_ROWS, rows, BLOCK_ROWS))
            scale = np.sqrt(sum(np.square(block - shift).sum(axis=0) for block in blocks) / rows)
        scale = np.where(scale > 1e-7 * abs(shift) + 1e-30, scale, 1)
        vocabularies = [np.unique(column).tolist() for column in attributes.categories.T]
        return cls(shift.tolist(), scale.tolist(), vocabularies)

    @property
    def width(self) -> int:
        return len(self.scale) + sum(map(len, self.vocabularies))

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
        filled = _density(numbers) * len(scale) + len(blocks)
        if not shift.any() and self.width > NARROW and filled < SPARSE_BELOW * self.width:
            scaled = csr_array(numbers, copy=True)
            scaled.data /= scale[scaled.indices]
            return csr_array(hstack([scaled, *blocks], format="csr"))
        dense = _dense(numbers) - shift
        dense /= scale
        return np.hstack([dense, *map(_dense, blocks)]) if blocks else dense


@dataclass(frozen=True)
class Featuriser:
    structural: bool
    """Whether node features are made from degrees, for want of any others."""
    nodes: Encoder
    edges: Encoder

    @classmethod
    def fit(cls, graphs: Graphs, examples: Indices) -> Self:
        structural = not graphs.nodes.width
        nodes, arcs = graphs.nodes_of(examples), graphs.links.attributes
        if arcs.width:
            arcs = arcs.take(spans(graphs.links.indptr, nodes))
        own = (_structure(graphs) if structural else graphs.nodes).take(nodes)
        return cls(structural, Encoder.fit(own), Encoder.fit(arcs))

    def encode(self, graphs: Graphs) -> tuple[Matrix, Matrix]:
        """Node features, which may be sparse, and dense arc features."""
        nodes = self.nodes.encode(_structure(graphs) if self.structural else graphs.nodes, "node")
        return nodes, _dense(self.edges.encode(graphs.links.attributes, "edge"))


def _structure(graphs: Graphs) -> Attributes:
    links, degrees = graphs.links, graphs.links.degrees
    reach = np.concatenate([[0], np.cumsum(degrees[links.indices], dtype=np.int64)])
    around = np.diff(reach[links.indptr]) / degrees.clip(1)
    numbers = np.log1p(np.column_stack([degrees, around]))
    return Attributes.of("node", len(degrees), numbers, degrees.clip(0, MAX_DEGREE)[:, None])


def _one_hot(column: Indices, vocabulary: list[int]) -> csr_array:
    rows = np.flatnonzero(np.isin(column, vocabulary))
    places = np.searchsorted(vocabulary, column[rows])
    ones = np.ones(len(rows), np.float32)
    return csr_array((ones, (rows, places)), shape=(len(column), len(vocabulary)))


def _density(matrix: Matrix) -> float:
    filled = np.count_nonzero(matrix.data if isinstance(matrix, csr_array) else matrix)
    return filled / max(1, matrix.shape[0] * matrix.shape[1])


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if isinstance(matrix, csr_array) else matrix
