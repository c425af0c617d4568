"""What the workers are doing, and why some work is not being done."""

from collections import Counter
from typing import Any

from webapp.jobs.models import Job, Worker


def why_waiting(scope: str) -> str:
    """Why none of the scope's jobs is running; empty if one is, or is about to."""
    jobs = Job.objects.for_workers()
    own = jobs.filter(scope=scope)
    if own.running().exists() or not own.filter(held=False).exists():
        return ""
    if not (slots := Worker.objects.alive().slots()):
        return "Waiting: no worker is running. Start one with the command falcon-automl worker."
    is_busy = jobs.running().count() >= slots
    return "Waiting: every worker is busy with other work." if is_busy else ""


def workers() -> dict[str, Any]:
    jobs = Job.objects.for_workers()
    busy = Counter(jobs.running().values_list("worker", flat=True))
    alive = Worker.objects.alive().order_by("name").values("name", "device", "slots")
    found = [worker | {"busy": busy[worker["name"]]} for worker in alive]
    return {"alive": found, "queued": jobs.queued().count()}
