"""What the workers are doing, and why some work is not being done."""

import shutil
from collections import Counter
from typing import Any

from django.conf import settings

from webapp.jobs import turns
from webapp.jobs.models import Job, Worker


def why_waiting(scope: str) -> str:
    """Why none of the scope's jobs is running; empty if one is, or is about to."""
    jobs = Job.objects.for_workers()
    own = jobs.filter(scope=scope)
    if own.running().exists() or not own.filter(held=False).exists():
        return ""
    if not shutil.disk_usage(settings.STATE).free:
        return "Waiting: the server's disk is full."
    if not (alive := list(Worker.objects.alive())):
        return "Waiting: no worker is running. Start one with the command falcon-automl worker."
    if not (slots := sum(worker.slots for worker in alive if not worker.is_full)):
        return "Waiting: other programs have filled the GPU's memory."
    if own.filter(owner__in=turns.at_quota()).exists():
        return "Waiting: your other searches are running as many trials as your quota allows."
    is_busy = jobs.running().count() >= slots
    return "Waiting: every worker is busy with other work." if is_busy else ""


def workers() -> dict[str, Any]:
    jobs = Job.objects.for_workers()
    busy = Counter(jobs.running().values_list("worker", flat=True))
    alive = Worker.objects.alive().order_by("name").values("name", "device", "slots", "is_full")
    found = [worker | {"busy": busy[worker["name"]]} for worker in alive]
    return {"alive": found, "queued": jobs.queued().count()}
