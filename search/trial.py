from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from search.dimensions import Design
from search.proposal import Proposal

Results = Sequence[tuple[Design, float | None]]
Past = Sequence[Results]
"""Earlier searches on other data sets, the oldest first."""
Cost = Callable[[Design], float]
"""Of training a design, in any unit."""


@dataclass
class Trial:
    """One explored design. It is pending until `done`, and failed if done without a score."""

    number: int
    design: Design
    done: bool = False
    score: float | None = None
    hits: NDArray[np.bool_] | None = None
    """Which validation examples the design got right."""
    loss: float = 0
    """On the validation examples. A small set of them gives many designs the same score."""
    marks: Sequence[float] = ()
    """Its best score by each of the schedule's rungs that it got to."""
    stalled: bool = False
    """Whether it had stopped improving when its warm-up ended."""
    proposal: Proposal | None = None


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    """The scored trials, best first; of equals the one with the lower loss, then the earlier."""
    scored = [(-t.score, t.loss, t.number, t) for t in trials if t.score is not None]
    return [trial for *_, trial in sorted(scored)]
