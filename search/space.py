"""A design space: dimensions, and the rules between them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, Self

import numpy as np

from search.census import Census
from search.constraints import ABSENT, Codes, Condition, Rule, RuleTable
from search.dimensions import Design, Dimension, SpaceError, is_number

MAX_DIMENSIONS = 100
MAX_RULES = 100
RANGE_POINTS = 9


class Space:
    def __init__(
        self, dimensions: Iterable[Dimension], rules: Iterable[Rule], points: int = RANGE_POINTS
    ) -> None:
        self.dimensions = tuple(dimensions)
        self.rules = tuple(rules)
        self.axes = [dimension.on_grid(points) for dimension in self.dimensions]
        """The dimensions as strategies see them, with each range cut into `points` values."""
        self.conditions = [Condition(c, self.axes) for c in _conditional_columns(self.axes)]
        self.rule_tables = [RuleTable(rule, self.axes) for rule in self.rules]
        self.census = Census(self.axes, [*self.conditions, *self.rule_tables])
        if not self.census.size:
            broken = "; ".join(map(str, self.rules))
            raise SpaceError(f"The space is empty: no design satisfies the rules ({broken}).")

    @classmethod
    def from_dict(cls, document: object) -> Self:
        if not isinstance(document, dict):
            raise SpaceError("A space is a mapping with 'dimensions' and, if it has any, 'rules'.")
        for key in document:
            if key not in ("dimensions", "rules"):
                raise SpaceError(f"A space holds 'dimensions' and 'rules', not '{key}'.")
        entries, rules = document.get("dimensions"), document.get("rules") or []
        if not entries:
            raise SpaceError("The space is empty: it has no dimensions.")
        if not isinstance(entries, dict) or not isinstance(rules, list):
            raise SpaceError("'dimensions' must map names to dimensions, and 'rules' be a list.")
        if len(entries) > MAX_DIMENSIONS or len(rules) > MAX_RULES:
            raise SpaceError(f"A space holds up to {MAX_DIMENSIONS} dimensions, {MAX_RULES} rules.")
        dimensions = {str(n): Dimension.from_dict(str(n), entry) for n, entry in entries.items()}
        for dimension in dimensions.values():
            _check_when(dimension, dimensions)
        return cls(dimensions.values(), [Rule.from_dict(rule, dimensions) for rule in rules])

    def to_dict(self) -> dict[str, Any]:
        return {
            "dimensions": {dimension.name: dimension.to_dict() for dimension in self.dimensions},
            "rules": [asdict(rule) for rule in self.rules],
        }

    @property
    def size(self) -> int | float:
        """The number of valid designs; infinite where there is a range."""
        return math.inf if any(d.kind == "range" for d in self.dimensions) else self.census.size

    def refined(self, points: int) -> Self:
        """The same space, with its ranges cut into that many values."""
        return type(self)(self.dimensions, self.rules, points) if self.size == math.inf else self

    def finer(self, points: int) -> Self:
        """Refined, unless it is finer already, or its rules would make that too costly."""
        with suppress(SpaceError):
            return max(self, self.refined(points), key=lambda space: space.census.size)
        return self

    def checked(self, design: Mapping[str, object]) -> Design:
        """A design of the user's own. Values that do not apply to it are dropped."""
        by_name = {dimension.name: dimension for dimension in self.dimensions}
        for name in design.keys() - by_name.keys():
            raise SpaceError(f"The space has no dimension '{name[:60]}'.")
        own: Design = {}
        for name in TopologicalSorter({d.name: d.when for d in self.dimensions}).static_order():
            dimension = by_name[name]
            if all(own.get(parent) in values for parent, values in dimension.when.items()):
                only = dimension.values[0] if len(dimension.values) == 1 else None
                own[name] = dimension.member(design.get(name, only))
        for rule in self.rules:
            if not rule.allows(own, by_name):
                raise SpaceError(f"The design breaks the rule {rule}.")
        return {name: own[name] for name in by_name if name in own}

    def encode(self, designs: Sequence[Design]) -> Codes:
        """Values that lie off the grid, or in another space, become the nearest here, or none."""
        rows = [[_code(axis, design.get(axis.name)) for axis in self.axes] for design in designs]
        return np.array(rows, np.int16).reshape(len(designs), len(self.axes))

    def decode(self, codes: Codes) -> Design:
        pairs = zip(self.axes, codes.tolist(), strict=True)
        return {axis.name: axis.values[code] for axis, code in pairs if code != ABSENT}

    def sample(self, rng: np.random.Generator, avoiding: Sequence[Design] = ()) -> Design:
        """A design drawn uniformly from those not avoided, of which there must be one."""
        draws = (self.decode(self.census.samples(rng, 1)[0]) for _ in count())
        return next(besides(draws, avoiding))


def besides(designs: Iterable[Design], known: Iterable[Design]) -> Iterator[Design]:
    taken = {frozenset(design.items()) for design in known}
    return (design for design in designs if frozenset(design.items()) not in taken)


def _code(axis: Dimension, value: object) -> int:
    if value in axis.values:
        return axis.values.index(value)
    if axis.kind == "ordered" and axis.numeric and is_number(value):
        return int(abs(np.array(axis.values, float) - np.array(value, float)).argmin())
    return ABSENT


def _check_when(dimension: Dimension, dimensions: dict[str, Dimension]) -> None:
    for name, values in dimension.when.items():
        depends = f"Dimension '{dimension.name}' depends on '{name}'"
        if name not in dimensions:
            raise SpaceError(f"{depends}, which is not in the space.")
        if dimensions[name].kind == "range":
            raise SpaceError(f"{depends}, which is a range. Make that one ordered.")
        if set(values).isdisjoint(dimensions[name].values):
            wanted = " or ".join(map(str, values))
            raise SpaceError(f"{depends} being {wanted}, which it never is in this space.")


def _conditional_columns(dimensions: Sequence[Dimension]) -> list[int]:
    """The columns of dimensions that have a `when`, each after those that it depends on."""
    columns = {d.name: column for column, d in enumerate(dimensions) if d.when}
    try:
        order = list(TopologicalSorter({d.name: d.when for d in dimensions}).static_order())
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        raise SpaceError(f"Dimensions depend on each other in a circle: {circle}.") from None
    return [columns[name] for name in order if name in columns]
