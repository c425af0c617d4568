"""One try at a job: its files, its call of the training process, its lease and its outcome."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from operator import methodcaller
from threading import Event, Thread
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError, connection

from webapp.jobs import queue
from webapp.jobs.child import Call, Child, Died
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job
from webapp.jobs.workspace import Workspace
from webapp.storage import Unavailable

logger = logging.getLogger(__name__)
T = TypeVar("T")

TICK = 0.5
"""How often progress is stored, the lease renewed and a cancellation noticed, in seconds."""


class Stopping(Exception):
    pass


class DeviceIsFull(Exception):
    pass


class Attempt:
    def __init__(self, job: Job, child: Child, device: Device, stopping: Event) -> None:
        self.job, self.child, self.device, self.stopping = job, child, device, stopping
        self.workspace = Workspace(job)
        self._label = f"job={job.pk} {job.kind}"
        self._reports: list[Any] = []
        self._ticked = time.monotonic()
        self._is_unsure = False
        """Whether the database has failed to say if it stored something."""

    def run(self) -> None:
        try:
            self._conclude()
        except queue.Revoked:
            logger.info("%s: revoked", self._label)
            if not self._is_unsure:
                self.workspace.withdraw()
        except Stopping:
            logger.info("%s: handed back", self._label)
            queue.release(self.job)
        finally:
            self.workspace.clear()

    def _conclude(self) -> None:
        try:
            self._finish(*self._outcome())
        except (queue.Revoked, Stopping):
            raise
        except DeviceIsFull:
            queue.release(self.job)
            raise
        except Unavailable as error:
            self._finish("interrupt", str(error))
        except Exception as error:
            if self.stopping.is_set():  # a signal to the whole group reaches the process too
                raise Stopping from error
            logger.warning("%s: lost: %s", self._label, error, exc_info=not isinstance(error, Died))
            cause = str(error) if isinstance(error, Died) else "The server made an error."
            self._patiently(partial(queue.lose, self.job, cause))

    def _outcome(self) -> tuple[str, Any]:
        """The handler's method to call, and its argument."""
        call = self._patiently(partial(queue.holding, self.job, self._start))
        logger.debug("%s: started", self._label)
        arguments = self._meanwhile(partial(self.workspace.fetch, call.arguments))
        kind, content = self._called(replace(call, arguments=arguments, label=self._label))
        if kind == "full device":
            raise DeviceIsFull
        if kind == "result":
            self._meanwhile(self.workspace.publish)
        return {"result": "succeed", "error": "fail", "full disk": "interrupt"}[kind], content

    def _start(self, handler: Handler) -> Call:
        self._label = f"{handler.label} {self.job.kind}"
        return handler.start(self.device)

    def _called(self, call: Call) -> tuple[str, Any]:
        try:
            for kind, content in self.child.run(call, TICK / 2):
                if kind == "progress":
                    self._reports.append(content)
                elif kind != "silence":
                    break
                self._tick()
        except Exception:
            self.child.kill()  # it may still be at work
            raise
        return kind, content

    def _meanwhile(self, transfer: Callable[[], T]) -> T:
        """A large file may take longer than the lease. No exit waits for it."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(transfer())
            except Exception as error:
                future.set_exception(error)

        Thread(target=run, daemon=True).start()
        while not wait([future], TICK).done:
            self._tick()
        return future.result()

    def _tick(self) -> None:
        if time.monotonic() - self._ticked < TICK:
            return
        if self.stopping.is_set():
            raise Stopping
        if self._reports:
            self._patiently(
                partial(queue.holding, self.job, methodcaller("progress", self._reports))
            )
        else:
            self._patiently(partial(queue.renew, self.job))
        self._reports, self._ticked = [], time.monotonic()

    def _finish(self, method: str, argument: Any) -> None:
        def tell(handler: Handler) -> None:
            if self._reports:
                handler.progress(self._reports)
            getattr(handler, method)(argument)

        self._patiently(partial(queue.finish, self.job, tell))
        if method == "succeed":
            logger.info("%s: done", self._label)
        else:
            logger.warning("%s: %s", self._label, argument)

    def _patiently(self, write: Callable[[], T]) -> T:
        """The database may be restarting, or out of room. The work is worth keeping until then."""
        while True:
            try:
                return write()
            except (OperationalError, InterfaceError) as error:
                logger.warning("%s: waiting for the database: %s", self._label, error)
                self._is_unsure = True
                connection.close()
                if self.stopping.wait(2 * TICK):
                    raise Stopping from error
