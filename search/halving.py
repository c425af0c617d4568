"""Schedules without finalists, in which a trial trains in full unless it is stopped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from search.course import Course
from search.schedule import Schedule
from search.trial import Trial

REDUCTION, RUNGS = 3, 3


@dataclass(frozen=True)
class Full(Schedule):
    """The paper's Bruteforce."""

    exploring_share = 1

    def warmup(self, earlier: Sequence[Trial]) -> Course:
        return Course(self.full_epochs)

    @property
    def finalist_count(self) -> int:
        return 0


@dataclass(frozen=True)
class Halving(Full):
    """Asynchronous successive halving (Li et al. 2020): at each rung, the best third go on."""

    kept = 0.25

    def warmup(self, earlier: Sequence[Trial]) -> Course:
        bracket = self.bracket(len(earlier))
        rivals = [
            t for t in earlier[: self._awaited(len(earlier))] if self.bracket(t.number) == bracket
        ]
        rungs = {max(1, round(self.full_epochs / REDUCTION**n)) for n in range(RUNGS + 1)}
        bars = dict.fromkeys(sorted(rungs), -math.inf)  # the last only marks the final score
        for place, rung in list(enumerate(bars))[bracket:-1]:
            if marks := sorted(
                (t.marks[place] for t in rivals if len(t.marks) > place), reverse=True
            ):
                bars[rung] = marks[max(0, (len(marks) + 1) // REDUCTION - 1)]
        return Course(self.full_epochs, bars=bars)

    def bracket(self, number: int) -> int:
        """How many of the first rungs that trial is spared."""
        return 0


@dataclass(frozen=True)
class Hyperband(Halving):
    """Li et al. (2018). The brackets get trials in its proportions, in turn."""

    kept = 0.4

    def bracket(self, number: int) -> int:
        return _TURNS[number % len(_TURNS)]


_SIZES = [math.ceil((RUNGS + 1) / (s + 1) * REDUCTION**s) for s in range(RUNGS, -1, -1)]
_TURNS = [
    b
    for _, b in sorted(((n + 0.5) / size, b) for b, size in enumerate(_SIZES) for n in range(size))
]

SCHEDULES = {"full": Full, "halving": Halving, "hyperband": Hyperband}
