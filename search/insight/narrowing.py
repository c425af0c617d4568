from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from search.dimensions import Design, Dimension
from search.space import Space

BEST_SHARE, LEAST_DESIGNS = 0.2, 5


def narrowed(space: Space, ranked: Sequence[Design]) -> Space:
    """The least part of the space that holds the best of those designs."""
    best = ranked[: max(LEAST_DESIGNS, int(BEST_SHARE * len(ranked)))]
    if not best:
        return space
    taken = {d.name: [design[d.name] for design in best if d.name in design] for d in space.axes}
    unused = {name for name, values in taken.items() if not values}
    return Space(
        [_spanning(d, taken[d.name]) for d in space.dimensions if d.name not in unused],
        [rule for rule in space.rules if unused.isdisjoint((rule.left, rule.right))],
    )


def _spanning(dimension: Dimension, taken: list[Any]) -> Dimension:
    if dimension.kind == "choice":
        return replace(dimension, values=tuple(v for v in dimension.values if v in taken))
    if dimension.kind == "ordered":
        places = [dimension.values.index(value) for value in taken]
        return replace(dimension, values=dimension.values[min(places) : max(places) + 1])
    if min(taken) == max(taken):
        return Dimension(dimension.name, "ordered", (taken[0],), dimension.when)
    return replace(dimension, values=(min(taken), max(taken)))
