from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from search.dimensions import Design, SpaceError
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Trial

FINE_POINTS = 257


class Random(Strategy):
    """Uniform over the valid designs, without repeats."""

    def __init__(self, space: Space, budget: int) -> None:
        # With no graph to keep small, ranges can be cut finely, unless rules make that too costly.
        with suppress(SpaceError):
            space = max(space, space.refined(FINE_POINTS), key=lambda s: s.census.size)
        super().__init__(space, budget)

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Design:
        return self.space.sample(rng, avoiding=[trial.design for trial in trials])
