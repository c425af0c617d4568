from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from search.dimensions import Design

CANDIDATES = 6
Basis = Literal["chance", "order", "step", "model", "supernet", "past", "prediction", "user"]


@dataclass(frozen=True)
class Proposal:
    """A design, and why a strategy chose it."""

    design: Design
    basis: Basis = "chance"
    predicted: float | None = None
    uncertainty: float | None = None
    """A standard deviation. Like the prediction, it is in the units of the scores."""
    candidates: Sequence[tuple[Design, float]] = ()
    """The most promising of those that it passed over, with their predictions."""
