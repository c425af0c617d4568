"""Designs as points, so that their distances in the design graph become squared Euclidean ones."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from search.constraints import Codes
from search.dimensions import Dimension
from search.space import Space

Array = NDArray[np.float64]
Blocks = list[Array]
"""Coordinates, in a block for each way in which designs can differ."""
WAVES = np.array([0.8, 0.5, 0.25, 0.12])
"""An ordered dimension is a path, whose smooth functions are cosines. Slow ones count the most."""


class Embedding:
    """A block for each dimension, and one for each set of dimensions that offer the same choices.

    The latter counts how often each choice is taken. What a choice does in one place, such as an
    operation in one layer, then says something of what it does in the others.
    """

    def __init__(self, space: Space) -> None:
        self.space = space
        varied = [column for column, axis in enumerate(space.axes) if _varies(axis)] or [0]
        self._tables = {column: _table(space.axes[column]) for column in varied}
        self._families = _families(space.axes, varied)
        self.shares = np.array([1.0] * len(varied) + [len(f) for f in self._families])
        """How much each block is expected to matter."""

    def __call__(self, codes: Codes) -> Blocks:
        own = {column: table[codes[:, column]] for column, table in self._tables.items()}
        counts = [
            np.sum([own[c] for c in family], axis=0) / len(family) ** 0.5
            for family in self._families
        ]
        return [*own.values(), *counts]


def _families(axes: Sequence[Dimension], columns: list[int]) -> list[list[int]]:
    alike = defaultdict(list)
    for column in columns:
        axis = axes[column]
        if axis.kind == "choice" and all(isinstance(value, str) for value in axis.values):
            alike[frozenset(axis.values)].append(column)
    return [family for family in alike.values() if len(family) > 1]


def _varies(axis: Dimension) -> bool:
    return len(axis.values) > 1 or bool(axis.when)


def _table(axis: Dimension) -> Array:
    """A row for each value, and a last one, in their midst, for an absent dimension."""
    if axis.kind == "choice":
        ranks = np.argsort(np.argsort(list(map(str, axis.values))))  # alike throughout a family
        table = np.eye(len(axis.values))[ranks] / 2**0.5
    else:
        waves = np.arange(1, len(WAVES) + 1) * np.linspace(0, np.pi, len(axis.values))[:, None]
        table = np.cos(waves) * WAVES
    return np.vstack([table, table.mean(axis=0)])
