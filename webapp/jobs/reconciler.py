"""Each worker's watch: it says that the worker is alive, and recovers what others have lost."""

import logging
import socket
from itertools import count

import psutil
from django.db import close_old_connections
from django.utils import timezone

from webapp.jobs import broker, queue
from webapp.jobs.models import Job, Worker
from webapp.jobs.slots import Slots

logger = logging.getLogger(__name__)

INTERVAL = 1.0
PRUNE_EVERY = 60


def watch(slots: Slots) -> None:
    _forget_the_dead()
    for round_ in count():
        try:
            _reconcile(slots, prunes=round_ % PRUNE_EVERY == 0)
        except Exception:  # the database may be back by the next round
            logger.exception("Could not reconcile")
            close_old_connections()
        if slots.stopping.wait(INTERVAL):
            break
    Worker.objects.filter(name=slots.name).delete()


def _forget_the_dead() -> None:
    """Just after a crash, this machine's old workers would still count towards a concurrency."""
    processes = psutil.process_iter(["status"])
    living = [p.pid for p in processes if p.info["status"] != psutil.STATUS_ZOMBIE]
    here = f"{socket.gethostname()}:"
    names = [f"{here}{pid}" for pid in living]
    Worker.objects.filter(name__startswith=here).exclude(name__in=names).delete()


def _reconcile(slots: Slots, prunes: bool) -> None:
    state = {"device": slots.device.name, "slots": slots.device.slots, "seen": timezone.now()}
    Worker.objects.update_or_create(name=slots.name, defaults=state)
    queue.requeue_expired()
    for _ in range(min(slots.idle, Job.objects.for_workers().queued().count())):
        queue.nudge()
    if prunes:
        broker.prune()
        Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
