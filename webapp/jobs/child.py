"""The training process. It alone imports torch, keeps its data loaded, and can be killed."""

import errno
import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from typing import Any, Literal, TypeVar

import psutil

from models_zoo.errors import DeviceFull
from search import Design
from webapp.errors import USER_ERRORS

logger = logging.getLogger(__name__)
NICENESS = 5
"""Pages and leases go before training, where they share its cores."""
Message = tuple[Literal["progress", "result", "error", "full disk", "full device", "silence"], Any]
File = TypeVar("File")
Checkpoint = tuple[int, Design, File]
"""A trial's number and design, and a file of its weights."""


@dataclass(frozen=True)
class Call:
    """A method of `Operations`, with its arguments."""

    operation: str
    arguments: dict[str, Any]
    threads: int = 1
    label: str = ""


class Died(Exception):
    pass


class Child:
    def __init__(self, device: str) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA cannot follow a fork
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, device), daemon=True)
        self._process.start()
        far_end.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def run(self, call: Call, tick: float) -> Iterator[Message]:
        """The call's messages, and word of each silence of `tick` seconds."""
        try:
            # A large call would block until the process has started, and the lease would lapse.
            threading.Thread(target=self._send, args=(call,), daemon=True).start()
            while True:
                yield self._pipe.recv() if self._pipe.poll(tick) else ("silence", None)
        except (EOFError, OSError) as error:
            self.kill()
            killed = self._process.exitcode == -signal.SIGKILL
            how = "was killed, perhaps for lack of memory" if killed else "crashed"
            raise Died(f"The training process {how}.") from error

    def _send(self, call: Call) -> None:
        with suppress(OSError):  # the reader notices too
            self._pipe.send(call)

    def kill(self) -> None:
        helpers: list[psutil.Process] = []
        with suppress(psutil.Error):
            helpers = psutil.Process(self._process.pid).children() if self.alive else []
        for process in (self._process, *helpers):
            with suppress(psutil.Error):
                process.kill()
        self._process.join()


def _serve(pipe: Connection, device: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    multiprocessing.current_process().daemon = False  # or it could not read molecules on all cores
    # Threads that spin while they wait would starve each other whenever the cores are shared.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    os.nice(NICENESS)
    gc.disable()  # collections would take a fifth of the imports' time, and find nothing
    from webapp.jobs.operations import Operations

    @cache
    def operations() -> Operations:
        return Operations(device, report=lambda report: pipe.send(("progress", report)))

    with suppress(DeviceFull):  # the first call tries again
        operations()
    gc.freeze()
    gc.enable()
    with suppress(EOFError, ConnectionError):
        while True:
            call = pipe.recv()
            try:
                message: Message = (
                    "result",
                    operations().run(call.operation, call.arguments, call.threads),
                )
            except Exception as error:
                message = _failure(error, call.label)
            pipe.send(message)


def _failure(error: Exception, label: str) -> Message:
    if isinstance(error, DeviceFull):
        return "full device", None
    if isinstance(error, USER_ERRORS):
        return "error", str(error)
    if isinstance(error, OSError):
        kind: Any = "full disk" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "error"
        return kind, f"A file could not be read or written: {error.strerror}."
    logger.exception("%s: unexpected error in the training process", label)
    return "error", f"{type(error).__name__}: {error}"[:500]


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
