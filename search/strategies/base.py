from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from search.dimensions import Design, SpaceError
from search.proposal import Basis, Proposal
from search.space import Space, besides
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
        for design in besides(self._valid(draws), (trial.design for trial in trials)):
            return Proposal(design, basis)
        return self.by_chance(trials, rng)

    def _valid(self, draws: Iterable[Sequence[int]]) -> Iterator[Design]:
        for codes in draws:
            pairs = zip(self.space.axes, codes, strict=True)
            with suppress(SpaceError):
                yield self.space.checked({axis.name: axis.values[code] for axis, code in pairs})
