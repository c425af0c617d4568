"""Keeps the server's own workers running."""

import logging
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from webapp.jobs.devices import gpu_count

logger = logging.getLogger(__name__)

RESTART_DELAY = 2.0
GRACE = 10.0


@contextmanager
def local_workers(count: int | None) -> Iterator[None]:
    """By default one for each GPU, or one on the CPU."""
    devices = [f"cuda:{number}" for number in range(gpu_count())] or ["cpu"]
    count = len(devices) if count is None else count
    stopping = Event()
    keepers = [
        Thread(target=_keep, args=(devices[number % len(devices)], count, stopping))
        for number in range(count)
    ]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join()


def _keep(device: str, count: int, stopping: Event) -> None:
    command = [
        sys.executable,
        "-P",
        "-m",
        "webapp",
        "worker",
        f"--device={device}",
        f"--one-of={count}",
    ]
    while not stopping.is_set():
        with subprocess.Popen(command, stdin=subprocess.PIPE) as worker:
            while worker.poll() is None and not stopping.wait(0.2):
                pass
            try:
                worker.communicate(timeout=GRACE)  # closes its input, which tells it to stop
            except subprocess.TimeoutExpired:
                worker.kill()
        if not stopping.wait(RESTART_DELAY):
            logger.warning("The worker on %s ended. Starting another.", device)
