import os
import signal
import sys
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from socket import gethostname
from threading import Thread
from typing import Any

from celery.signals import worker_shutting_down

from webapp import commands
from webapp.errors import Refusal
from webapp.jobs import broker, reconciler, tasks
from webapp.jobs.devices import Device, gpu_count
from webapp.jobs.models import Worker
from webapp.jobs.slots import Slots
from webapp.jobs.supervisor import local_workers


class Command(commands.Command):
    help = "Runs one more worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--device", help="cpu or cuda:N (default: a worker for each GPU, or the CPU)"
        )
        parser.add_argument("--check", action="store_true", help="only ask if one is alive here")
        parser.add_argument("--one-of", type=int, help=SUPPRESS)  # how many `serve` has started

    def handle(self, device: str | None, one_of: int | None, check: bool, **options: Any) -> None:
        if check:
            if not Worker.objects.alive().filter(name__startswith=f"{gethostname()}:").exists():
                raise Refusal("No worker is alive on this machine.")
            return
        commands.log_work()
        if not device and gpu_count() > 1:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that they are waited for
            with local_workers(None), suppress(KeyboardInterrupt):
                signal.pause()
            return
        chosen = Device.named(device, sharing=one_of or 1)
        commands.migrate()
        broker.prepare()
        slots = tasks.app.slots = Slots(chosen)
        worker_shutting_down.connect(lambda **_: slots.stopping.set(), weak=False)
        watch = Thread(target=reconciler.watch, args=(slots,), daemon=True)
        watch.start()
        if one_of:
            Thread(target=_stop_with_server, daemon=True).start()
        # Prefork children may not start processes of their own.
        worker = tasks.app.Worker(pool="threads", concurrency=chosen.slots, quiet=True)
        try:
            worker.start()
        finally:
            slots.stopping.set()
            watch.join()


def _stop_with_server() -> None:
    """The server holds the other end of standard input, which closes however the server ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
