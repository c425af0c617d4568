"""Counts and samples valid designs without listing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from search.constraints import ABSENT, Codes, Constraint
from search.dimensions import Dimension, SpaceError

MAX_MOVES = 500_000


@dataclass(frozen=True)
class _Step:
    """The valid ways to fill one column: from a state, by a code, to a state of the next step."""

    column: int
    sources: NDArray[np.intp]
    codes: Codes
    targets: NDArray[np.intp]


class Census:
    """Fills columns one by one, merging partial designs that later constraints cannot tell apart.

    The cost depends on how tightly the constraints tie dimensions together, not on the size.
    """

    def __init__(self, dimensions: Sequence[Dimension], constraints: Sequence[Constraint]) -> None:
        self._steps: list[_Step] = []
        states = np.zeros((1, len(dimensions)), np.int16)
        unfilled, waiting, moves = list(range(len(dimensions))), list(constraints), 0
        needed: set[int] = set()
        while unfilled:
            column = next((c for c in unfilled if c in needed), unfilled[0])
            unfilled.remove(column)
            dimension = dimensions[column]
            options = np.arange(ABSENT if dimension.when else 0, len(dimension.values))
            moves += len(states) * len(options)
            if moves > MAX_MOVES:
                raise SpaceError("The rules tie too many values together. Drop some of either.")
            sources = np.repeat(np.arange(len(states)), len(options))
            partial = states[sources]
            partial[:, column] = np.tile(options, len(states))
            for constraint in [c for c in waiting if set(c.columns).isdisjoint(unfilled)]:
                waiting.remove(constraint)
                valid = constraint.holds(partial)
                partial, sources = partial[valid], sources[valid]
            begun = [c for c in waiting if not set(c.columns).issubset(unfilled)]
            needed = {c for constraint in begun for c in constraint.columns}
            remembered = np.isin(np.arange(len(dimensions)), list(needed))
            rows = (partial * remembered).view(f"V{partial.itemsize * len(dimensions)}").ravel()
            _, first, targets = np.unique(rows, return_index=True, return_inverse=True)
            states = partial[first] * remembered
            self._steps.append(_Step(column, sources, partial[:, column].copy(), targets))

        # The number of valid designs that each move leads to, in Python's unbounded integers.
        self._weights: list[NDArray[np.object_]] = []
        completions = np.ones(1, dtype=object)
        for position, step in reversed(list(enumerate(self._steps))):
            self._weights.insert(0, completions[step.targets])
            before = self._steps[position - 1].targets if position else step.sources
            completions = np.zeros(before.max(initial=0) + 1, dtype=object)
            np.add.at(completions, step.sources, self._weights[0])
        self.size = int(completions[0])

    def samples(self, rng: np.random.Generator, count: int) -> Codes:
        """Valid designs, each as likely as any other, and perhaps repeated."""
        codes, states = np.empty((count, len(self._steps)), np.int16), np.zeros(count, np.intp)
        for step, ladder in zip(self._steps, self._ladders, strict=True):
            moves = np.searchsorted(ladder, states + rng.random(count), side="right")
            codes[:, step.column], states = step.codes[moves], step.targets[moves]
        return codes

    def at(self, index: int) -> Codes:
        """The valid design with that number, of all from zero to the size."""
        codes, state = np.empty(len(self._steps), np.int16), 0
        for step, weights in zip(self._steps, self._weights, strict=True):
            for move in np.flatnonzero(step.sources == state):
                if index < weights[move]:
                    break
                index -= weights[move]
            codes[step.column], state = step.codes[move], step.targets[move]
        return codes

    @cached_property
    def _ladders(self) -> list[NDArray[np.float64]]:
        """For each move, its state plus the share of that state's designs up to and with it."""
        ladders = []
        for step, weights in zip(self._steps, self._weights, strict=True):
            reached = np.append(0, weights.cumsum())
            firsts = reached[np.searchsorted(step.sources, step.sources)]
            lasts = reached[np.searchsorted(step.sources, step.sources, side="right")]
            shares = (reached[1:] - firsts) / np.maximum(lasts - firsts, 1)
            ladders.append(step.sources + shares.astype(float))
        return ladders
