from collections.abc import Sequence

import numpy as np

from search.proposal import Proposal
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Past, Trial

FINE_POINTS = 257


class Random(Strategy):
    """Uniform over the valid designs, without repeats."""

    def __init__(self, space: Space, budget: int, past: Past = ()) -> None:
        super().__init__(space.finer(FINE_POINTS), budget)  # it has no graph to keep small

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        return self.by_chance(trials, rng)
