from collections.abc import Sequence

import numpy as np

from search.proposal import Proposal
from search.strategies.local import Local
from search.trial import Trial, ranked

LEAST_POPULATION, MAX_POPULATION = 4, 100


class Evolution(Local):
    """Regularised evolution (Real et al. 2019): a tournament's winner mutates; the oldest dies."""

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        size = int(np.clip(self.budget // 4, LEAST_POPULATION, MAX_POPULATION))
        living = [trial for trial in trials if trial.score is not None][-size:]
        if len(trials) < size or not living:
            return self.by_chance(trials, rng)
        drawn = rng.permutation(len(living))[: max(3, size // 4)]
        return self.step(ranked(living[place] for place in drawn)[0], trials, rng)
