from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from search.dimensions import SpaceError
from search.proposal import Basis, Proposal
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

    def first_fresh(
        self,
        draws: Iterable[Sequence[int]],
        trials: Sequence[Trial],
        rng: np.random.Generator,
        basis: Basis = "model",
    ) -> Proposal:
        """The first valid and new one of draws with a code for every dimension; or any design."""
        asked = {frozenset(trial.design.items()) for trial in trials}
        for codes in draws:
            values = {
                a.name: a.values[code] for a, code in zip(self.space.axes, codes, strict=True)
            }
            with suppress(SpaceError):
                if frozenset((design := self.space.checked(values)).items()) not in asked:
                    return Proposal(design, basis)
        return self.by_chance(trials, rng)
