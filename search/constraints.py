"""What makes a design valid.

Constraints judge many designs at once, as codes: a row for each design and a column for each
dimension, holding the position of the value, or ABSENT where the dimension does not apply.
"""

import operator
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from search.dimensions import Design, Dimension, SpaceError, Value, is_number

Codes = NDArray[np.int16]
Mask = NDArray[np.bool_]

ABSENT = -1
OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


@dataclass(frozen=True)
class Rule:
    """Compares a dimension with another or with a constant. It holds where either is absent."""

    left: str
    op: str
    right: Value

    @classmethod
    def from_dict(cls, entry: object, dimensions: dict[str, Dimension]) -> Self:
        if not isinstance(entry, dict) or set(entry) != {"left", "op", "right"}:
            raise SpaceError("A rule needs exactly left, op and right.")
        if not all(is_number(part) or isinstance(part, bool | str) for part in entry.values()):
            raise SpaceError("Each part of a rule must be one word or number.")
        rule = cls(**entry)
        if rule.op not in OPERATORS:
            raise SpaceError(f"Rule '{rule}': op must be one of {', '.join(OPERATORS)}.")
        if rule.left not in dimensions:
            raise SpaceError(f"Rule '{rule}': '{rule.left}' is not a dimension of this space.")
        left, right = dimensions[rule.left], dimensions.get(str(rule.right))
        if not (right or rule.right in left.values or (left.numeric and is_number(rule.right))):
            raise SpaceError(
                f"Rule '{rule}': '{rule.right}' is neither a dimension nor a value of {rule.left}."
            )
        if rule.op not in ("==", "!=") and not (left.numeric and (right or left).numeric):
            raise SpaceError(f"Rule '{rule}': only numbers can be compared with {rule.op}.")
        return rule

    def allows(self, design: Design, dimensions: Container[Value]) -> bool:
        left = design.get(self.left)
        right = design.get(str(self.right)) if self.right in dimensions else self.right
        compare: Any = OPERATORS[self.op]
        return left is None or right is None or compare(left, right)

    def __str__(self) -> str:
        return f"{self.left} {self.op} {self.right}"


class RuleTable:
    """A rule, worked out for every pair of values."""

    def __init__(self, rule: Rule, dimensions: Sequence[Dimension]) -> None:
        names = [dimension.name for dimension in dimensions]
        self.columns = [names.index(n) for n in (rule.left, rule.right) if n in names]
        sides = [np.array(dimensions[column].values, dtype=object) for column in self.columns]
        compare: Any = OPERATORS[rule.op]
        table = compare(*np.ix_(*sides)) if len(sides) == 2 else compare(sides[0], rule.right)
        self._table = np.pad(table, (0, 1), constant_values=True)  # ABSENT indexes the padding

    def holds(self, codes: Codes) -> Mask:
        return self._table[tuple(codes[:, column] for column in self.columns)]


class Condition:
    """A dimension is present exactly where each dimension in its `when` has a listed value."""

    def __init__(self, column: int, dimensions: Sequence[Dimension]) -> None:
        when = dimensions[column].when
        self.column = column
        self.parents = {
            parent: np.array([*(value in when[other.name] for value in other.values), False])
            for parent, other in enumerate(dimensions)
            if other.name in when
        }
        self.columns = [column, *self.parents]

    def applies(self, codes: Codes) -> Mask:
        return np.all([on[codes[:, parent]] for parent, on in self.parents.items()], axis=0)

    def holds(self, codes: Codes) -> Mask:
        return self.applies(codes) == (codes[:, self.column] != ABSENT)


Constraint = RuleTable | Condition
