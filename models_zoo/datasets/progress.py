"""How far a reading has come, for whoever listens."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, float | None], None]
"""Takes what is being done, and the share of it that is done where that is known."""

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda stage, share: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(stage: str, share: float | None = None) -> None:
    _listener.get()(stage, share)


def tracked(steps: Iterable[T], count: int, stage: str) -> Iterator[T]:
    announce(stage, 0)
    for done, step in enumerate(steps, 1):
        yield step
        announce(stage, done / count)
