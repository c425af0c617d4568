"""Each worker's watch: it says that the worker is alive, and recovers what others have lost."""

import logging
import socket
from itertools import count

import psutil
from django.db import connection
from django.db.models.functions import Now

from models_zoo.machine import main_memory
from webapp.jobs import broker, queue, workspace
from webapp.jobs.models import Job, Worker
from webapp.jobs.signals import tidying, worker_joined
from webapp.jobs.slots import Slots

logger = logging.getLogger(__name__)

INTERVAL = 1.0
PRUNE_EVERY = 20


def watch(slots: Slots) -> None:
    _forget_the_dead()
    for round_ in count():
        try:
            _reconcile(slots, prunes=round_ % PRUNE_EVERY == 0)
        except Exception as error:  # the database or the broker may be back by the next round
            logger.warning("Could not reconcile: %r", error)
            connection.close()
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
    device, own = slots.device, Worker.objects.filter(name=slots.name)
    state = {"device": device.name, "slots": device.slots, "memory": main_memory()}
    if not own.update(seen=Now(), is_full=slots.is_full, **state):
        own.create(name=slots.name, seen=Now(), **state)
        worker_joined.send(None)
    queue.requeue_expired()
    if prunes:
        broker.prune()
        workspace.clear_abandoned()
        tidying.send(None)
        Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
    for _ in range(min(slots.idle, Job.objects.for_workers().queued().count())):
        queue.nudge()
