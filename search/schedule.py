"""For how long designs train, and how many at once: the outline of the paper's Algorithm 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from search.trial import Trial, ranked


def training_seed(seed: int, trial: int) -> int:
    return int(np.random.default_rng([seed, trial]).integers(2**32))


@dataclass(frozen=True)
class Schedule:
    budget: int
    concurrency: int = 1
    warmup_epochs: int = 30
    full_epochs: int = 100

    @property
    def window(self) -> int:
        """How many trials may be open. A spare one keeps a slow trial from idling the others."""
        return 1 if self.concurrency == 1 else self.concurrency + 1

    def _awaited(self, number: int) -> int:
        return max(0, number + 1 - self.window)

    def may_propose(self, trials: Sequence[Trial]) -> bool:
        awaited = trials[: self._awaited(len(trials))]
        return len(trials) < self.budget and all(trial.done for trial in awaited)

    def history(self, trials: Sequence[Trial]) -> list[Trial]:
        """What the next proposal may know.

        The latest trials count as pending even if they are done, so that the order in which
        results happen to arrive never changes a search.
        """
        known = self._awaited(len(trials))
        return [*trials[:known], *(Trial(t.number, t.design) for t in trials[known:])]

    @property
    def finalist_count(self) -> int:
        return min(math.ceil(self.budget / 10), 5)

    def finalists(self, trials: Sequence[Trial]) -> list[Trial]:
        return ranked(trials)[: self.finalist_count]
