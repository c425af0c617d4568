from django.utils import timezone

from webapp.jobs.models import Job, Worker


def why_waiting(scope: str) -> str:
    """Why none of the scope's jobs is running; empty if one is, or is about to."""
    running = Job.objects.filter(local=False, lease__gt=timezone.now())
    if running.filter(scope=scope).exists() or not Job.objects.filter(scope=scope).exists():
        return ""
    if not (slots := Worker.objects.alive().slots()):
        return "Waiting: no worker is running. Start one with the command falcon-automl worker."
    return "Waiting: every worker is busy with other work." if running.count() >= slots else ""
