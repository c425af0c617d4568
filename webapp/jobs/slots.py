"""Runs jobs in training processes, one job in each at a time."""

import logging
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller
from pathlib import Path
from queue import LifoQueue
from threading import Event
from typing import Any

from webapp.jobs import queue
from webapp.jobs.child import Child, Died
from webapp.jobs.devices import Device
from webapp.jobs.handler import Handler
from webapp.jobs.models import Job, JobQuerySet

logger = logging.getLogger(__name__)

TICK = 0.5
"""How often progress is stored, the lease renewed and a cancellation noticed, in seconds."""


class Stopping(Exception):
    pass


class Slots:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.stopping = Event()
        # Last in, first out: a light load stays with the process that has its data.
        self._idle: LifoQueue[Slot] = LifoQueue()
        for _ in range(device.slots):
            self._idle.put(Slot(device, self.stopping))

    @property
    def idle(self) -> int:
        return self._idle.qsize()

    def drain(self, jobs: JobQuerySet) -> None:
        """Run those jobs in one slot until none is queued."""
        slot = self._idle.get()
        try:
            while not self.stopping.is_set() and (job := queue.claim(jobs, self.name)):
                with suppress(queue.Revoked):
                    slot.run(job)
        finally:
            self._idle.put(slot)


class Slot:
    def __init__(self, device: Device, stopping: Event) -> None:
        self.device = device
        self.stopping = stopping
        self.child = Child(device.name)

    def run(self, job: Job) -> None:
        if not self.child.alive:
            self._replace_child()
        self._written: Path | None = None
        try:
            self._conclude(job)
        except queue.Revoked:
            if self._written:  # the process may have finished its file before it heard
                self._written.unlink(missing_ok=True)
            raise

    def _conclude(self, job: Job) -> None:
        try:
            outcome = self._follow(job)
        except Exception as error:
            self._replace_child()  # it may still be at work
            if isinstance(error, queue.Revoked):
                raise
            if self.stopping.is_set():
                return queue.release(job)
            logger.warning(
                "Lost a %s job: %s", job.kind, error, exc_info=not isinstance(error, Died)
            )
            return queue.lose(job, str(error))
        return queue.finish(job, outcome)

    def _follow(self, job: Job) -> Callable[[Handler], None]:
        """See the job through, and return what tells its handler how it ended."""
        call = queue.holding(job, methodcaller("start", self.device))
        self._written = call.arguments.get("out")
        reports: list[Any] = []
        renewed = time.monotonic()
        for kind, content in self.child.run(call, TICK / 2):
            if kind in ("result", "error"):
                break
            if kind == "progress":
                reports.append(content)
            if time.monotonic() - renewed < TICK:
                continue
            if self.stopping.is_set():
                raise Stopping
            if reports:
                queue.holding(job, methodcaller("progress", reports))
            else:
                queue.renew(job)
            reports, renewed = [], time.monotonic()

        def conclude(handler: Handler) -> None:
            if reports:
                handler.progress(reports)
            (handler.succeed if kind == "result" else handler.fail)(content)

        return conclude

    def _replace_child(self) -> None:
        self.child.kill()
        if not self.stopping.is_set():
            self.child = Child(self.device.name)
