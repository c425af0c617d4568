from collections.abc import Sequence

import numpy as np

from search.proposal import Proposal
from search.strategies.tpe import RANDOM_STARTS, TPE
from search.trial import Trial

RANDOM_SHARE = 1 / 3


class BOHB(TPE):
    """Falkner et al. (2018). Its brackets are those of the schedule `hyperband`."""

    def results(self, trials: Sequence[Trial]) -> list[tuple[Trial, float]]:
        """At the highest rung that enough have reached, as different rungs do not compare."""
        for rung in reversed(range(max((len(trial.marks) for trial in trials), default=0))):
            found = [(trial, trial.marks[rung]) for trial in trials if len(trial.marks) > rung]
            if len(found) >= RANDOM_STARTS:
                return found
        return super().results(trials)

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        if rng.random() < RANDOM_SHARE:
            return self.by_chance(trials, rng)
        return super().propose(trials, rng)
