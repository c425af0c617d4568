from collections.abc import Iterable
from itertools import islice
from typing import Any


class DataError(ValueError):
    """A file or an option that cannot be used. The message is written for the user."""


class NeedsInput(DataError):
    """The file leaves the value of a data option open."""

    def __init__(self, message: str, question: dict[str, Any]) -> None:
        super().__init__(message)
        self.question = question
        """The `doubt`, the `option`, its `candidates`, and a `preview` of the table."""


class TrainingError(RuntimeError):
    """A design that cannot be trained on this data. The message is written for the user."""


class OutOfMemory(TrainingError):
    pass


class DeviceFull(RuntimeError):
    """Other programs have taken a GPU's memory, which is no fault of the design."""


def some(items: Iterable[object], count: int = 5) -> str:
    """The first few items, for a message."""
    shown = [str(item)[:60] for item in islice(items, count + 1)]
    return ", ".join(shown[:count]) + (", ..." if len(shown) > count else "")
