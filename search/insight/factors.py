"""A dimension as the columns of a linear model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from search.belief.embedding import Array
from search.dimensions import Design, Dimension, spelled

RESULTS_PER_BIN, LEAST_BINS, MAX_BINS = 10, 3, 6


class Split(NamedTuple):
    """The results with some values of a dimension, against the rest."""

    dimension: str
    values: str
    holds: Array


class Factor:
    """Its levels are the values that were tried or, of many ordered ones, bins of them."""

    def __init__(self, dimension: Dimension, designs: Sequence[Design]) -> None:
        self.name, self.is_ordered = dimension.name, dimension.kind != "choice"
        taken: list[Any] = [design.get(self.name) for design in designs]
        self._present = np.array([value is not None for value in taken])
        order: Any = None if dimension.kind == "range" else dimension.values.index
        self._values = sorted(set(taken) - {None}, key=order)
        places = {value: place for place, value in enumerate(self._values)}
        self._places = np.array([places.get(value, -1) for value in taken])
        is_range = dimension.kind == "range"
        scale = np.array(self._values if is_range else list(map(order, self._values)), float)
        scale = np.log(scale) if dimension.log else scale
        self._positions = np.append(scale - scale[:1], 0)[self._places]
        self._positions /= self._positions.max() or 1
        ends = self._ends(int(np.clip(len(designs) // RESULTS_PER_BIN, LEAST_BINS, MAX_BINS)))
        spans = list(zip([0, *ends], ends, strict=False))
        self.labels = [self._label(*span) for span in spans]
        members = [(start <= self._places) & (self._places < end) for start, end in spans]
        self._members = np.array(members, float).reshape(len(spans), len(designs)).T
        self.counts = self._members.sum(axis=0).astype(int).tolist()

    @property
    def levels(self) -> Array:
        return self._centred(self._members)

    @property
    def shapes(self) -> list[Array]:
        """The forms that its effect may take: any by level and, if ordered, a line or a bend."""
        powers = self._centred(self._positions[:, None] ** [1, 2])
        return [self.levels, powers[:, :1], powers] if self.is_ordered else [self.levels]

    @property
    def splits(self) -> list[Split]:
        if self.is_ordered:
            start = min(int(np.median(self._places[self._present])) + 1, len(self._values) - 1)
            label = self._label(start, len(self._values))
            return [Split(self.name, label, (self._places >= start).astype(float))]
        pairs = list(zip(self.labels, self._members.T, strict=True))
        return [Split(self.name, *pair) for pair in (pairs[:1] if len(pairs) == 2 else pairs)]

    def _centred(self, columns: Array) -> Array:
        """Where the dimension is absent they are zero, and so say nothing of its parent."""
        return (columns - columns[self._present].mean(axis=0)) * self._present[:, None]

    def _ends(self, bins: int) -> list[int]:
        if not self.is_ordered or len(self._values) <= MAX_BINS:
            return list(range(1, len(self._values) + 1))
        shares = np.arange(1, bins + 1) / bins
        lasts = np.quantile(self._places[self._present], shares, method="lower")
        return (np.unique(lasts) + 1).tolist()

    def _label(self, start: int, end: int) -> str:
        return " to ".join(dict.fromkeys(spelled(self._values[n], 3) for n in (start, end - 1)))
