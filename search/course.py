"""How long one training lasts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

FOLDS = 5


@dataclass(frozen=True)
class Course:
    epochs: int
    patience: int | None = None
    """With one, the training may end or be resumed at any epoch, so its rate must not wind down."""
    bars: Mapping[int, float] = field(default_factory=dict)
    """The score, higher being better, that it must have reached by each of those epochs."""
    examples: int | None = None
    """The most that an epoch trains on."""
    fold: int | None = None
    """The fold of the training examples that validates too, and is not trained on."""

    def has_stalled(self, epoch: int, improved: int) -> bool:
        """The longer a design has been improving, the longer it may pause."""
        return self.patience is not None and epoch - improved >= max(self.patience, improved // 3)
