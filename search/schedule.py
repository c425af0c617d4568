"""For how long designs train, and how many at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import ClassVar

import numpy as np

from search.course import FOLDS, Course
from search.trial import Trial, ranked

LEAST_MARKS = 3
MAX_FINALISTS, RERUN_FINALISTS, RERUN_SEEDS = 5, 2, 2


def training_seed(seed: int, trial: int, rerun: int = 0) -> int:
    return int(np.random.default_rng([seed, trial]).integers(2**32, size=rerun + 1)[-1])


@dataclass(frozen=True)
class Schedule:
    """The paper's Algorithm 1: the same warm-up for all, then the finalists afresh and in full."""

    resumes: ClassVar[bool] = False
    kept: ClassVar[float] = 1
    """About the share of the warm-ups' epochs that are trained."""
    exploring_share: ClassVar[float] = 0.7
    """Of a time limit."""
    trials_per_finalist: ClassVar[int] = 10
    budget: int
    concurrency: int = 1
    warmup_epochs: int = 30
    full_epochs: int = 100
    examples: int | None = None
    """The most that an epoch of a warm-up trains on."""
    in_order: bool = field(default=True, kw_only=True)
    """Whether results count in the order of their trials. A slow trial then holds up the rest."""

    @property
    def window(self) -> int:
        """How many trials may be open. A spare one keeps a slow trial from idling the others."""
        return 1 if self.concurrency == 1 else self.concurrency + 1

    def _awaited(self, number: int) -> int:
        return max(0, number + 1 - self.window) if self.in_order else number

    def may_propose(self, trials: Sequence[Trial]) -> bool:
        if self.in_order:
            has_room = all(trial.done for trial in trials[: self._awaited(len(trials))])
        else:
            has_room = sum(not trial.done for trial in trials) < self.window
        return has_room and len(trials) < self.budget

    def history(self, trials: Sequence[Trial]) -> list[Trial]:
        """What the next proposal may know.

        In order, the latest trials count as pending even if they are done, so that the order in
        which results happen to arrive never changes a search.
        """
        known = self._awaited(len(trials))
        return [*trials[:known], *(Trial(t.number, t.design) for t in trials[known:])]

    @property
    def finalist_count(self) -> int:
        return min(math.ceil(self.budget / self.trials_per_finalist), MAX_FINALISTS)

    def finalists(self, trials: Sequence[Trial]) -> list[Trial]:
        return ranked(trials)[: self.finalist_count]

    def warmup(self, earlier: Sequence[Trial]) -> Course:
        return Course(self.warmup_epochs, examples=self.examples)

    def finals(self, trials: Sequence[Trial]) -> list[tuple[int, int]]:
        """The trainings after the warm-ups: each one's trial, and which rerun it is, or zero."""
        return [(trial.number, 0) for trial in self.finalists(trials)]

    def final(self, rerun: int) -> Course:
        return Course(self.full_epochs)

    @property
    def final_count(self) -> int:
        """At most."""
        return self.finalist_count

    @property
    def usual_full_epochs(self) -> int:
        return self.full_epochs


@dataclass(frozen=True)
class Screening(Schedule):
    """Warm-ups on a sample only rank the designs, so most of the time is the finalists'."""

    exploring_share, trials_per_finalist = 0.3, 15


@dataclass(frozen=True)
class Thrifty(Schedule):
    """Stops what is hopeless or has stalled, resumes the finalists, and reruns the best afresh."""

    resumes, kept, exploring_share = True, 0.6, 0.5
    is_small: bool = False
    """If the data is, each rerun validates on a fold of the training examples too."""
    reruns: bool = True
    """On large data they would cost much, and tell little that validation does not."""

    def warmup(self, earlier: Sequence[Trial]) -> Course:
        """At each rung, the worse half stop (Li et al. 2020)."""
        known, bars = earlier[: self._awaited(len(earlier))], {}
        for place, rung in enumerate(
            sorted({self.warmup_epochs // 4, self.warmup_epochs // 2} - {0})
        ):
            marks = [trial.marks[place] for trial in known if len(trial.marks) > place]
            bars[rung] = median(marks) if len(marks) >= LEAST_MARKS else -math.inf
        return Course(self.warmup_epochs, self._patience, bars, self.examples)

    def finals(self, trials: Sequence[Trial]) -> list[tuple[int, int]]:
        finalists, reruns = self.finalists(trials), range(1, self._reruns + 1)
        resumed = [(trial.number, 0) for trial in finalists if not trial.stalled]
        return resumed + [(t.number, n) for n in reruns for t in finalists[:RERUN_FINALISTS]]

    def final(self, rerun: int) -> Course:
        fold = rerun - 1 if rerun and self.is_small else None
        return Course(self.full_epochs, self._patience, fold=fold)

    @property
    def final_count(self) -> int:
        return self.finalist_count + self._reruns * min(self.finalist_count, RERUN_FINALISTS)

    @property
    def usual_full_epochs(self) -> int:
        """Most trainings converge long before they must end."""
        return min(self.full_epochs, 3 * self.warmup_epochs)

    @property
    def _reruns(self) -> int:
        return self.reruns * (FOLDS if self.is_small else RERUN_SEEDS)

    @property
    def _patience(self) -> int:
        return math.ceil(self.warmup_epochs / 2)
