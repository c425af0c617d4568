"""What a design may set in a graph network. Needs no torch, so that forms can be built from it."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

from search.dimensions import Value, is_number


@dataclass(frozen=True)
class Setting:
    """One dimension that a space may have: a choice among `options`, or a number in `limits`."""

    label: str
    options: tuple[Value, ...] = ()
    limits: tuple[float, float] = (0, 0)
    integer: bool = False
    graphs_only: bool = False
    help: str = ""

    def accepts(self, value: Any) -> bool:
        if self.options:
            return any(value == option and type(value) is type(option) for option in self.options)
        low, high = self.limits
        return is_number(value) and low <= value <= high and not (self.integer and value % 1)

    @property
    def expectation(self) -> str:
        if self.options:
            return "one of " + ", ".join(str(option).lower() for option in self.options)
        kind = "a whole number" if self.integer else "a number"
        return f"{kind} from {self.limits[0]:g} to {self.limits[1]:g}"


def _choice(default: Value, label: str, *options: Value, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(label, options, **more)})


def _number(default: float | None, label: str, low: float, high: float, **more: Any) -> Any:
    setting = Setting(label, limits=(low, high), integer=not isinstance(default, float), **more)
    return field(default=default, metadata={"setting": setting})


@dataclass(frozen=True)
class Blueprint:
    """A design, with defaults for all that it leaves out."""

    pre_layers: int = _number(1, "Pre-process layers", 1, 8)
    layers: int = _number(3, "Message-passing layers", 0, 32)
    post_layers: int = _number(1, "Post-process layers", 1, 8)
    connectivity: str = _choice("sum", "Connectivity", "stack", "sum", "cat")
    activation: str = _choice("relu", "Activation", "relu", "swish", "prelu")
    batch_norm: bool = _choice(True, "Batch norm", True, False)
    dropout: float = _number(0.0, "Dropout", 0, 0.95)
    convolution: str = _choice(
        "general", "Convolution", "general", "gcn", "sage", "graphconv", "gin", "arma", "tag"
    )
    aggregation: str = _choice(
        "mean", "Aggregation", "mean", "max", "sum", help="Of the general convolution."
    )
    pooling: str = _choice(
        "none", "Pooling", "none", "topk", "sag", "pan", "edge", graphs_only=True
    )
    pool_loop: int = _number(2, "Layers between poolings", 1, 32, graphs_only=True)
    width: int | None = _number(
        None, "Width", 1, 4096, help="Left out, every design gets about as many parameters."
    )
    lr: float = _number(0.01, "Learning rate", 1e-8, 1e12)
    weight_decay: float = _number(5e-4, "Weight decay", 0, 10)
    batch_size: int = _number(128, "Graphs in a batch", 1, 65536, graphs_only=True)

    @classmethod
    def of(cls, design: dict[str, Any]) -> Self:
        return cls(**design)

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            if (value := getattr(self, name)) is None and name == "width":
                continue
            if not setting.accepts(value):
                raise ValueError(f"'{name}' must be {setting.expectation}, not {value}.")
            if setting.integer:  # YAML may spell 2 as 2.0
                object.__setattr__(self, name, int(value))

    def pools_after(self, layer: int) -> bool:
        """Appendix A.2: after layers 1, 1 + loop, ..., but never the last. Counts from 0."""
        return self.pooling != "none" and layer % self.pool_loop == 0 and layer < self.layers - 1


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(Blueprint)}
