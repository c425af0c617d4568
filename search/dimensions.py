"""The axes of a design space."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

Value = bool | int | float | str
Design = dict[str, Value]

MAX_VALUES = 1000


class SpaceError(ValueError):
    """A space that cannot be searched. The message is written for the user."""


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def spelled(value: object, digits: int | None = None) -> str:
    """A value as a space file has it or, for reading only, cut to that many digits."""
    if digits and isinstance(value, float):
        return f"{float(f'{value:.{digits}g}'):g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Dimension:
    """One axis. The values of a `range` are its two ends."""

    name: str
    kind: Literal["ordered", "choice", "range"]
    values: tuple[Value, ...]
    when: Mapping[str, tuple[Value, ...]]
    log: bool = False
    integer: bool = False

    @classmethod
    def from_dict(cls, name: str, entry: object) -> Self:
        kinds = [
            k for k in ("ordered", "choice", "range") if isinstance(entry, dict) and k in entry
        ]
        if not isinstance(entry, dict) or len(kinds) != 1:
            raise SpaceError(f"Dimension '{name}' needs exactly one of ordered, choice and range.")
        kind: Any = kinds[0]
        flags = ("log", "integer") if kind == "range" else ()
        for key in entry:
            if key not in (kind, "when", *flags):
                raise SpaceError(f"Dimension '{name}' has an unknown setting '{key}'.")
            if key in flags and not isinstance(entry[key], bool):
                raise SpaceError(f"'{key}' of dimension '{name}' must be true or false.")
        when = entry.get("when") or {}
        if not isinstance(when, dict):
            raise SpaceError(f"'when' of dimension '{name}' must map dimensions to their values.")
        conditions = {
            parent: _values(f"'when' of dimension '{name}'", v if isinstance(v, list) else [v])
            for parent, v in when.items()
        }
        values = _values(f"Dimension '{name}'", entry[kind])
        if kind == "ordered" and all(map(is_number, values)):
            values = tuple(sorted(values))  # adjacent in the list must mean similar
        dimension = cls(name, kind, values, conditions, *(entry.get(f, False) for f in flags))
        if kind == "range":
            dimension._check_range()
        return dimension

    def _check_range(self) -> None:
        ends: Any = self.values
        if len(ends) != 2 or not self.numeric or ends[0] >= ends[1]:
            raise SpaceError(f"The range of '{self.name}' must be two numbers, the lower first.")
        if self.log and ends[0] <= 0:
            raise SpaceError(f"The log range of '{self.name}' must lie above zero.")
        if self.integer and any(end != int(end) for end in ends):
            raise SpaceError(f"The integer range of '{self.name}' must end on whole numbers.")

    def to_dict(self) -> dict[str, Any]:
        when = {parent: list(values) for parent, values in self.when.items()}
        extras = {"log": self.log, "integer": self.integer, "when": when}
        return {self.kind: list(self.values)} | {k: v for k, v in extras.items() if v}

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.values))

    def member(self, value: Any) -> Value:
        """That value as the dimension spells it."""
        if self.kind != "range":
            if value in self.values:
                return self.values[self.values.index(value)]
            listed = ", ".join(map(spelled, self.values[:20]))
            raise SpaceError(f"'{self.name}' must be one of {listed}.")
        low, high = self.values
        if is_number(value) and low <= value <= high and not (self.integer and value % 1):
            return int(value) if self.integer else float(value)
        whole = "whole " * self.integer
        raise SpaceError(f"'{self.name}' must be a {whole}number from {low} to {high}.")

    def on_grid(self, points: int) -> Self:
        """A range as an ordered dimension of at most that many evenly spread values."""
        if self.kind != "range":
            return self
        low, high = map(float, self.values)
        inner = (np.geomspace if self.log else np.linspace)(low, high, points)[1:-1]
        # Short numbers read better; a narrow range needs more digits to keep its points apart.
        digits = 5 + max(0, math.ceil(math.log10(max(abs(low), abs(high)) / (high - low))))
        grid = [low, *(float(f"{point:.{digits}g}") for point in inner), high]
        values = {round(point) if self.integer else point for point in grid}
        return replace(self, kind="ordered", values=tuple(sorted(values)))


def _values(owner: str, values: object) -> tuple[Value, ...]:
    if not isinstance(values, list | tuple) or not values:
        raise SpaceError(f"{owner} needs a list of at least one value.")
    if len(values) > MAX_VALUES:
        raise SpaceError(f"{owner} has more than {MAX_VALUES:,} values.")
    if not all(is_number(value) or isinstance(value, bool | str) for value in values):
        raise SpaceError(f"{owner} may hold only finite numbers, words, true and false.")
    for position, value in enumerate(values):
        if value in values[:position]:
            raise SpaceError(f"{owner} lists {value} twice.")
    return tuple(values)
