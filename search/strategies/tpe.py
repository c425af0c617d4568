from collections.abc import Sequence

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from search.constraints import ABSENT
from search.proposal import Proposal
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Past, Trial

RANGE_POINTS = 65
RANDOM_STARTS, DRAWS, MAX_RESULTS = 10, 30, 1000

optuna.logging.set_verbosity(optuna.logging.WARNING)


class TPE(Strategy):
    """Optuna's tree-structured Parzen estimator (Bergstra et al. 2011), told the results afresh."""

    def __init__(self, space: Space, budget: int, past: Past = ()) -> None:
        super().__init__(space.finer(RANGE_POINTS), budget)
        self.distributions: dict[str, BaseDistribution] = {
            axis.name: CategoricalDistribution(range(len(axis.values)))
            if axis.kind == "choice"
            else IntDistribution(0, len(axis.values) - 1)
            for axis in self.space.axes
        }

    def results(self, trials: Sequence[Trial]) -> list[tuple[Trial, float]]:
        """A failure counts as the worst score."""
        worst = min((trial.score for trial in trials if trial.score is not None), default=0)
        return [(t, worst if t.score is None else t.score) for t in trials if t.done]

    def propose(self, trials: Sequence[Trial], rng: np.random.Generator) -> Proposal:
        if len(results := self.results(trials)[-MAX_RESULTS:]) < RANDOM_STARTS:
            return self.by_chance(trials, rng)
        sampler = optuna.samplers.TPESampler(n_startup_trials=0, seed=int(rng.integers(2**32)))
        study = optuna.create_study(direction="maximize", sampler=sampler)
        names = list(self.distributions)
        for trial, score in results:
            codes = zip(names, self.space.encode([trial.design])[0].tolist(), strict=True)
            given = {name: code for name, code in codes if code != ABSENT}
            ranges = {name: self.distributions[name] for name in given}
            study.add_trial(optuna.create_trial(params=given, distributions=ranges, value=score))
        draws = (study.ask(self.distributions).params for _ in range(DRAWS))
        return self.first_fresh(([each[name] for name in names] for each in draws), trials, rng)
