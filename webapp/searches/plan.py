"""What a user asks of a search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from models_zoo.blueprints import sharing
from models_zoo.spaces import epochs_for, space_for
from search import Space, SpaceError, strategies
from search.study import with_room_for
from webapp.searches.models import MAX_NAME

MAX_TRIALS = 10_000
MAX_EPOCHS = 100_000
MAX_SEED = 2**63 - 1
MAX_PARAMETERS = 10**12
MAX_CONCURRENCY = 256


@dataclass(frozen=True)
class Plan:
    space: object = "default"
    """A preset's name, or a document."""
    strategy: str = "falcon"
    trials: int | None = 30
    """None for as many as the time limit allows."""
    seed: int = 0
    time_limit: float | None = None
    concurrency: int | None = None
    epochs: Sequence[int | None] | None = None
    """Of a warm-up and of full training. By default they suit the space."""
    max_parameters: int | None = None
    max_latency: float | None = None
    """In milliseconds."""
    past: bool = True
    """Whether it learns from earlier searches."""
    name: str = ""
    halving: bool = False
    """Whether successive halving takes the place of warm-ups and finalists."""
    share: float | None = None
    """In place of the trials: that share of the space, each design trained in full."""

    @property
    def schedule_name(self) -> str:
        own = strategies.entry(self.strategy).schedule
        return own or ("halving" if self.halving else "" if self.share is None else "full")

    @property
    def meant_space(self) -> object:
        is_one_shot = strategies.entry(self.strategy).is_one_shot
        return "paper-one-shot" if is_one_shot and self.space == "default" else self.space

    @property
    def is_thrifty(self) -> bool:
        """The paper's spaces and strategies keep to the paper's schedule."""
        is_papers = isinstance(self.space, str) and self.space.startswith("paper-")
        entry = strategies.entry(self.strategy)
        return not (is_papers or entry.is_papers or entry.is_one_shot or self.schedule_name)

    def checked_space(self, kind: str) -> Space:
        is_one_shot = strategies.entry(self.strategy).is_one_shot
        if is_one_shot and kind == "image":
            raise SpaceError("darts and enas search graph networks, and this data is images.")
        space = space_for(kind, self.meant_space)
        if is_one_shot:
            sharing.options(space)
        if self.share is not None:
            if self.strategy != "random" or self.halving:
                raise SpaceError("A share of the space is for random search, without halving.")
            if not 0 < self.share <= 1 or space.size == math.inf:
                raise SpaceError("A share is above 0 and up to 1, of a space without a range.")
        elif self.trials is None and self.time_limit is None:
            raise SpaceError("A search needs a number of trials, a time limit or both.")
        with_room_for(space, budget := self.budget_for(space))
        if budget > MAX_TRIALS:
            raise SpaceError(f"A search has at most {MAX_TRIALS:,} trials.")
        if not 0 <= self.seed <= MAX_SEED:
            raise SpaceError(f"The seed must lie between 0 and {MAX_SEED}.")
        if self.time_limit is not None and not 0 < self.time_limit < 1e9:
            raise SpaceError("The time limit must be a number of seconds above zero.")
        if self.max_latency is not None and not 0 < self.max_latency < 1e9:
            raise SpaceError("The latency limit must be a number of milliseconds above zero.")
        if self.max_parameters is not None and not 1 <= self.max_parameters <= MAX_PARAMETERS:
            raise SpaceError(f"The limit on parameters must lie between 1 and {MAX_PARAMETERS:,}.")
        if self.concurrency is not None and not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise SpaceError(f"The concurrency must lie between 1 and {MAX_CONCURRENCY}.")
        if not all(1 <= count <= MAX_EPOCHS for count in self.epochs_for(kind, space)):
            raise SpaceError(f"Epochs must lie between 1 and {MAX_EPOCHS:,}.")
        return space

    def budget_for(self, space: Space) -> int:
        if self.share is not None:
            return max(1, round(self.share * space.census.size))
        return min(MAX_TRIALS, space.census.size) if self.trials is None else self.trials

    def epochs_for(self, kind: str, space: Space) -> list[int]:
        usual = epochs_for(kind, space, self.is_thrifty)
        pairs = zip(self.epochs or (None, None), usual, strict=True)
        return [usual if chosen is None else chosen for chosen, usual in pairs]

    def concurrency_for(self, slots: int) -> int:
        """The more trials are pending, the less each proposal knows, so the budget caps it."""
        trials = MAX_TRIALS if self.trials is None or self.share else self.trials
        return self.concurrency or min(slots, max(2, trials // 6), trials)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > MAX_NAME or not name.isprintable():
        raise SpaceError(f"A name has up to {MAX_NAME} characters, all printable.")
    return name
