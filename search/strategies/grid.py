import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from search.proposal import Proposal
from search.space import besides
from search.strategies.base import Strategy
from search.trial import Trial


class Grid(Strategy):
    """Every design once, in a fixed order.

    It strides by the golden section, as a plain count would vary only the last few dimensions
    within a budget that is smaller than the space.
    """

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        census = self.space.census
        golden = (math.isqrt(5 * census.size**2) - census.size) // 2
        stride = next(n for n in count(golden) if math.gcd(n, census.size) == 1)
        designs = (
            self.space.decode(census.at(n * stride % census.size)) for n in count(len(trials))
        )
        return Proposal(next(besides(designs, (trial.design for trial in trials))), "order")
