"""The dimensions that a space may have, as the fields of a blueprint."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

from search.dimensions import Value, is_number


@dataclass(frozen=True)
class Setting:
    """One dimension that a space may have: one of `options`, a number in `limits`, or a name."""

    label: str
    options: tuple[Value, ...] = ()
    limits: tuple[float, float] = (0, 0)
    integer: bool = False
    is_text: bool = False
    graphs_only: bool = False
    help: str = ""

    def accepts(self, value: Any) -> bool:
        if self.options:
            return any(value == option and type(value) is type(option) for option in self.options)
        if self.is_text:
            return isinstance(value, str) and 0 < len(value) < 1000
        low, high = self.limits
        return is_number(value) and low <= value <= high and not (self.integer and value % 1)

    @property
    def expectation(self) -> str:
        if self.options:
            return "one of " + ", ".join(str(option).lower() for option in self.options)
        if self.is_text:
            return "a name"
        kind = "a whole number" if self.integer else "a number"
        return f"{kind} from {self.limits[0]:g} to {self.limits[1]:g}"


def choice(default: Value, label: str, *options: Value, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(label, options, **more)})


def number(default: float | None, label: str, low: float, high: float, **more: Any) -> Any:
    more.setdefault("integer", not isinstance(default, float))
    setting = Setting(label, limits=(low, high), **more)
    return field(default=default, metadata={"setting": setting})


def text(default: str, label: str, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(label, is_text=True, **more)})


@dataclass(frozen=True)
class Blueprint:
    """A design, with defaults for all that it leaves out."""

    conditions: ClassVar[dict[str, tuple[str, Callable[[Any], bool]]]] = {}
    """For a setting that only sometimes matters: the one that decides, and when it does."""

    @classmethod
    def of(cls, design: Mapping[str, Any]) -> Self:
        return cls(**design)

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {each.name: each.metadata["setting"] for each in fields(cls)}

    @classmethod
    def epochs(cls, values: Mapping[str, Sequence[Value]]) -> tuple[int, int]:
        """Of a warm-up and of full training, in a space with those values."""
        return 30, 100

    def __post_init__(self) -> None:
        for name, setting in self.settings().items():
            if (value := getattr(self, name)) is None and getattr(type(self), name) is None:
                continue
            if not setting.accepts(value):
                raise ValueError(f"'{name}' must be {setting.expectation}, not {value}.")
            if setting.integer:  # YAML may spell 2 as 2.0
                object.__setattr__(self, name, int(value))
