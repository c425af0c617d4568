"""Ask for a design, tell its score."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from search import strategies
from search.dimensions import Design, SpaceError
from search.space import RANGE_POINTS, Space
from search.trial import Cost, Past, Trial, ranked

MAX_REFUSALS = 60


class Exhausted(SpaceError):
    """No further design can be proposed."""


class Study:
    """A proposal depends only on the seed and the trials so far.

    So a study rebuilt from its stored `trials` goes on exactly as the first one would have.
    Further keywords are options of the strategy.
    """

    def __init__(
        self,
        space: Space,
        strategy: str = "falcon",
        budget: int = 30,
        seed: int = 0,
        past: Past = (),
        trials: Iterable[Trial] = (),
        cost: Cost | None = None,
        **options: Any,
    ) -> None:
        self.space = with_room_for(space, budget)
        self.budget = budget
        self.seed = seed
        self.trials = list(trials)
        self.strategy = strategies.create(strategy, self.space, budget, past, **options)
        if cost:
            self.strategy.mind(cost)

    def ask(self, admits: Callable[[Design], bool] = lambda design: True) -> Trial:
        """A design that was not asked before. Earlier trials may still be pending.

        A design that is not admitted costs no trial, but counts as a failure for this proposal.
        """
        number, known = len(self.trials), list(self.trials)
        if number >= (size := self.strategy.space.census.size):
            raise Exhausted(f"All {number:,} designs of the space have been asked.")
        rng = np.random.default_rng([self.seed % 2**64, number])
        while len(known) < min(size, number + MAX_REFUSALS):
            proposal = self.strategy.propose(known, rng)
            if admits(design := proposal.design):
                self.trials.append(Trial(number, design, proposal=proposal))
                return self.trials[number]
            known.append(Trial(len(known), design, done=True))
        raise Exhausted(f"None of {len(known) - number} designs was within the limits.")

    def tell(self, trial: Trial, score: float | None, hits: ArrayLike | None = None) -> None:
        """Record a result: higher is better, and None or a non-finite score is a failure."""
        if trial.number >= len(self.trials) or self.trials[trial.number].design != trial.design:
            raise ValueError(f"Trial {trial.number} was not asked of this study.")
        own = self.trials[trial.number]
        score = float(score) if score is not None and math.isfinite(score) else None
        if own.done and own.score != score:
            raise ValueError(f"Trial {trial.number} was already told another score.")
        own.done, own.score = True, score
        if hits is not None:
            own.hits = np.asarray(hits, dtype=bool)

    @property
    def best(self) -> Trial | None:
        return next(iter(ranked(self.trials)), None)


def with_room_for(space: Space, budget: int) -> Space:
    """The space, with its ranges cut finely enough to hold `budget` distinct designs."""
    if budget < 1:
        raise SpaceError("The budget must be at least one trial.")
    points = RANGE_POINTS
    while space.size == math.inf and space.census.size < 4 * budget and points < 10_000:
        points = 2 * points - 1
        space = space.refined(points)
    if budget > space.census.size:
        raise SpaceError(
            f"The budget of {budget:,} trials is above the size of the space, "
            f"which has {space.census.size:,} designs. Lower the budget or widen the space."
        )
    return space
