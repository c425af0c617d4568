from collections.abc import Sequence

import numpy as np

from search.graph import DesignGraph
from search.proposal import Proposal
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Past, Trial

MAX_HOPS, MAX_DESIGNS = 3, 3000


class Local(Strategy):
    """One that moves by steps on the design graph."""

    def __init__(self, space: Space, budget: int, past: Past = ()) -> None:
        super().__init__(space, budget)
        self.graph = DesignGraph(space)

    def step(self, parent: Trial, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        """To one of the nearest designs that have not been asked."""
        asked = self.graph.keys(self.space.encode([trial.design for trial in trials]))
        for hops in range(1, MAX_HOPS + 1):
            near = self.graph.around(
                self.space.encode([parent.design]), hops, MAX_DESIGNS, rng
            ).codes
            if len(fresh := near[~np.isin(self.graph.keys(near), asked)]):
                return Proposal(self.space.decode(rng.choice(fresh)), "step")
        return self.by_chance(trials, rng)
