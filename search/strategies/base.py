from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from search.proposal import Proposal
from search.space import Space
from search.trial import Cost, Past, Trial


class Strategy(ABC):
    """Keeps nothing between proposals, and draws only on the generator that it is handed."""

    def __init__(self, space: Space, budget: int, past: Past = ()) -> None:
        """A strategy may ignore the past."""
        self.space = space
        self.budget = budget

    def mind(self, cost: Cost) -> None:  # noqa: B027
        """A strategy may ignore costs too."""

    @abstractmethod
    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        """A design that none of the trials has, whether pending, failed or scored."""

    def by_chance(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        return Proposal(self.space.sample(rng, avoiding=[trial.design for trial in trials]))
