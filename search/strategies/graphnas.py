from collections.abc import Sequence

import numpy as np

from search.belief.scores import normalised
from search.controller import Controller
from search.meta.fitting import on_one_thread
from search.proposal import Proposal
from search.strategies.base import Strategy
from search.trial import Trial

RATE = 0.1
"""Far above the paper's, which is for thousands of trials."""
BATCH, MAX_STEPS, DRAWS = 4, 60, 100


class GraphNAS(Strategy):
    """Gao et al. (2020), without weight sharing. Its learning is replayed from the trials."""

    @on_one_thread()
    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        done = [trial for trial in trials if trial.done]
        scores = np.array([trial.score for trial in done], float)
        if len(np.unique(scores[~np.isnan(scores)])) < 2:
            return self.by_chance(trials, rng)
        controller = Controller([len(axis.values) for axis in self.space.axes], RATE)
        codes, rewards = self.space.encode([trial.design for trial in done]), normalised(scores)
        for rows in np.array_split(np.arange(len(done)), min(-(-len(done) // BATCH), MAX_STEPS)):
            baseline = rewards[max(0, rows[0] - 5 * len(rows)) : rows[-1] + 1].mean()
            controller.reinforce(codes[rows], rewards[rows] - baseline)
        return self.first_fresh(controller.sample(DRAWS, rng).tolist(), trials, rng)
