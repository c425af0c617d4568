"""The design graph (section 3.1 of the paper), worked out only where the search looks.

Two designs are neighbours when they differ in exactly one dimension that both have, by one
step if it is ordered. Where that change switches an ordered dimension on or off, it must be at
its first value (appendix A.2).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from search.constraints import ABSENT, Codes
from search.dimensions import Design
from search.space import Space

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Subgraph:
    """Designs, nearest to the centres first, and the arcs both ways between them, by target."""

    codes: Codes
    sources: Rows
    targets: Rows
    relations: Rows
    """The dimension in which each arc's ends differ."""


def nearest(space: Space, designs: Sequence[Design], others: Sequence[Design]) -> list[int | None]:
    """For each design, the first of the others that differs in the fewest dimensions and steps."""
    if not others:
        return [None] * len(designs)
    steps = abs(space.encode(designs)[:, None] - space.encode(others))
    lengths = np.array([np.inf if a.kind == "choice" else len(a.values) for a in space.axes])
    return ((steps > 0).sum(axis=2) + (steps / lengths).mean(axis=2)).argmin(axis=1).tolist()


class DesignGraph:
    def __init__(self, space: Space) -> None:
        self.space = space
        # Designs are told apart by a 64-bit hash, as their position in a vast space would overflow.
        self._hash = np.random.default_rng(0).integers(2**63, size=len(space.axes)) * 2 + 1

    def neighbours(self, codes: Codes, stride: float = 0) -> Iterator[tuple[Rows, Codes, int]]:
        """Batches of (rows of `codes`, a neighbour of each, the dimension that differs).

        A stride coarsens the graph: a step then spans that share of an ordered dimension.
        """
        for column, axis in enumerate(self.space.axes):
            present = np.flatnonzero(codes[:, column] != ABSENT)
            count = len(axis.values)
            length = max(1, int(stride * count))
            for step in range(1, count) if axis.kind == "choice" else (-length, length):
                moved = codes[present, column] + step
                if axis.kind == "choice":
                    moved %= count
                inside = (moved >= 0) & (moved < count)
                rows = present[inside]
                changed = codes.take(rows, axis=0)
                changed[:, column] = moved[inside]
                yield *self._settle(rows, changed, column), column

    def _settle(self, rows: Rows, codes: Codes, changed: int) -> tuple[Rows, Codes]:
        """Switch dependent dimensions on and off after a change, and drop what breaks a rule."""
        touched = {changed}
        for condition in self.space.conditions:
            if touched.isdisjoint(condition.parents):
                continue
            column, axis = condition.column, self.space.axes[condition.column]
            touched.add(column)
            entries = len(axis.values) if axis.kind == "choice" else 1
            applies, present = condition.applies(codes), codes[:, column] != ABSENT
            arriving, leaving = applies & ~present, present & ~applies
            copies = np.select([arriving, leaving], [entries, codes[:, column] < entries], 1)
            codes[leaving, column] = ABSENT
            rows, codes = rows.repeat(copies), codes.repeat(copies, axis=0)
            codes[arriving.repeat(copies), column] = np.tile(np.arange(entries), arriving.sum())
        for rule in self.space.rule_tables:
            if not touched.isdisjoint(rule.columns):
                valid = rule.holds(codes)
                rows, codes = rows[valid], codes[valid]
        return rows, codes

    def around(self, centres: Codes, hops: int, limit: int, rng: np.random.Generator) -> Subgraph:
        """The centres and their multi-hop neighbours (Definition 2).

        Past `limit` designs, a hop is sampled, which bounds the cost on spaces of high degree.
        """
        codes = frontier = centres
        for hops_left in range(hops, 0, -1):
            reached = np.concatenate([frontier[:0], *(n for _, n, _ in self.neighbours(frontier))])
            keys, first = np.unique(self.keys(reached), return_index=True)
            fresh = first[~np.isin(keys, self.keys(codes))]
            # Inner hops leave room for the outer ones, which are several times their size.
            room = max(limit - len(codes), 0) // 3 ** (hops_left - 1)
            if len(fresh) > room:
                fresh = rng.choice(fresh, room, replace=False)
            frontier = reached[fresh]
            codes = np.concatenate([codes, frontier])
        return Subgraph(codes, *self._arcs(codes))

    def _arcs(self, codes: Codes) -> Rows:
        keys = self.keys(codes)
        order = np.argsort(keys)
        codes, keys = codes[order], keys[order]  # sorted queries keep the look-ups in cache
        batches = [np.empty((3, 0), np.intp)]
        for rows, neighbours, relation in self.neighbours(codes):
            wanted = self.keys(neighbours)
            places = np.searchsorted(keys, wanted) % len(keys)
            found = keys[places] == wanted
            ends = order[places[found]], order[rows[found]]
            batches.append(np.stack([*ends, np.full(found.sum(), relation)]))
        arcs = np.concatenate(batches, axis=1)
        return arcs.take(np.argsort(arcs[1], kind="stable"), axis=1)

    def keys(self, codes: Codes) -> NDArray[np.int64]:
        return codes @ self._hash

    @property
    def typical_degree(self) -> int:
        """About how many neighbours a design has."""
        return sum(len(a.values) - 1 if a.kind == "choice" else 2 for a in self.space.axes)
