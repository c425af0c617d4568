"""A worker's training processes, each of which runs one job at a time."""

import os
import socket
from queue import LifoQueue
from threading import Event

from webapp.jobs import queue
from webapp.jobs.attempt import Attempt, DeviceIsFull
from webapp.jobs.child import Child
from webapp.jobs.devices import Device
from webapp.jobs.models import JobQuerySet

FULL_DEVICE_SECONDS = 5


class Slots:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.stopping = Event()
        self.is_full = False
        """Whether other programs have taken the device's memory."""
        # Last in, first out: a light load stays with the process that has its data.
        self._idle: LifoQueue[Child] = LifoQueue()
        for _ in range(device.slots):
            self._idle.put(Child(device.name))

    @property
    def idle(self) -> int:
        return self._idle.qsize()

    def drain(self, jobs: JobQuerySet) -> None:
        """Run those jobs in one slot until none is queued."""
        child = self._idle.get()
        try:
            while not self.stopping.is_set() and (job := queue.claim(jobs, self.name)):
                child = self._living(child)
                try:
                    Attempt(job, child, self.device, self.stopping).run()
                except DeviceIsFull:
                    self.is_full = True
                    self.stopping.wait(FULL_DEVICE_SECONDS)
                    self.is_full = False
        finally:
            self._idle.put(self._living(child))

    def _living(self, child: Child) -> Child:
        return child if child.alive or self.stopping.is_set() else Child(self.device.name)
