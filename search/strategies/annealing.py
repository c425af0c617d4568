from collections.abc import Sequence

import numpy as np

from search.proposal import Proposal
from search.strategies.local import Local
from search.trial import Trial

HOT, COLD = 0.5, 0.02
"""The first and the last temperature, in standard deviations of the scores so far."""


class Annealing(Local):
    """Simulated annealing (Kirkpatrick et al. 1983). The chain is replayed from the trials."""

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        if not (scored := [trial for trial in trials if trial.score is not None]):
            return self.by_chance(trials, rng)
        scores, current = np.array([trial.score for trial in scored], float), 0
        # Each replay must draw the same luck, and each search its own.
        seed = self.graph.keys(self.space.encode([trials[0].design]))[0] % 2**32
        luck = np.random.default_rng(seed).exponential(size=len(trials))
        counts, changes = np.arange(1, len(scores) + 1), scores - scores[0]
        variances = (changes**2).cumsum() / counts - (changes.cumsum() / counts) ** 2
        for place, (trial, variance) in enumerate(zip(scored, variances.clip(0), strict=True)):
            heat = HOT * (COLD / HOT) ** (trial.number / self.budget) * variance**0.5
            if scores[current] - scores[place] <= heat * luck[trial.number]:  # Metropolis's rule
                current = place
        return self.step(scored[current], trials, rng)
