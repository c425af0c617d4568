from collections.abc import Sequence

import numpy as np

from search.belief.scores import normalised
from search.controller import Controller
from search.meta.fitting import on_one_thread
from search.proposal import Proposal
from search.strategies.base import Strategy
from search.trial import Trial

RATE, STEPS = 0.05, 6
"""The paper takes one small step for each new result, as it has thousands of them."""
RANDOM_STARTS, MAX_RESULTS, DRAWS = 8, 1000, 100


class GraphNAS(Strategy):
    """Gao et al. (2020), without weight sharing. Each proposal learns afresh from all results."""

    @on_one_thread()
    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        done = [trial for trial in trials if trial.done][-MAX_RESULTS:]
        scores = np.array([trial.score for trial in done], float)
        if len(trials) < RANDOM_STARTS or len(np.unique(scores[~np.isnan(scores)])) < 2:
            return self.by_chance(trials, rng)
        controller = Controller([len(axis.values) for axis in self.space.axes], RATE)
        codes, rewards = self.space.encode([trial.design for trial in done]), normalised(scores)
        for _ in range(STEPS):
            controller.reinforce(codes, rewards)
        return self.first_fresh(controller.sample(DRAWS, rng).tolist(), trials, rng)
