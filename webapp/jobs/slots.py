"""Runs jobs in training processes, one job in each at a time."""

import logging
import time
from contextlib import suppress
from operator import methodcaller
from queue import LifoQueue
from threading import Event
from typing import Any

from django.db.models import QuerySet

from webapp.jobs import queue
from webapp.jobs.child import Child, Died
from webapp.jobs.devices import Device
from webapp.jobs.models import Job

logger = logging.getLogger(__name__)

TICK = 0.2
"""How often progress is stored and a cancellation looked for, in seconds."""
RENEWAL = 2.0


class Stopping(Exception):
    pass


class Slots:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.stopping = Event()
        # Last in, first out: a light load stays with the process that has its data.
        self._idle: LifoQueue[Slot] = LifoQueue()
        for _ in range(device.slots):
            self._idle.put(Slot(device, self.stopping))

    @property
    def idle(self) -> int:
        return self._idle.qsize()

    def drain(self, jobs: QuerySet[Job]) -> None:
        """Run those jobs in one slot until none is queued."""
        slot = self._idle.get()
        try:
            while not self.stopping.is_set() and (job := queue.claim(jobs)):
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

    def _follow(self, job: Job) -> Any:
        """See the job through, and return the call that tells its handler how it ended."""
        call = queue.holding(job, methodcaller("start", self.device))
        reports: list[Any] = []
        checked, renewed = 0.0, time.monotonic()
        for message in self.child.run(call, TICK):
            kind, content = message or (None, None)
            if kind == "progress":
                reports.append(content)
            elif kind:
                break
            if (now := time.monotonic()) - checked < TICK:
                continue
            if self.stopping.is_set():
                raise Stopping
            if reports:
                queue.holding(job, methodcaller("progress", reports))
                reports, renewed = [], now
            elif now - renewed > RENEWAL:
                queue.renew(job)
                renewed = now
            else:
                queue.check(job)
            checked = now
        if reports:
            queue.holding(job, methodcaller("progress", reports))
        return methodcaller("succeed" if kind == "result" else "fail", content)

    def _replace_child(self) -> None:
        self.child.kill()
        if not self.stopping.is_set():
            self.child = Child(self.device.name)
