from collections.abc import Iterable
from itertools import islice


class DataError(ValueError):
    """A file or an option that cannot be used. The message is written for the user."""


class TrainingError(RuntimeError):
    """A design that cannot be trained on this data. The message is written for the user."""


class OutOfMemory(TrainingError):
    pass


def some(items: Iterable[object], count: int = 5) -> str:
    """The first few items, for a message."""
    shown = [str(item)[:60] for item in islice(items, count + 1)]
    return ", ".join(shown[:count]) + (", ..." if len(shown) > count else "")
