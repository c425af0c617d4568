from celery import Task
from django.db import close_old_connections

from webapp.jobs.broker import app
from webapp.jobs.models import Job


@app.task(name="falcon.run_jobs", bind=True)
def run_jobs(task: Task) -> None:
    """A nudge names no job, so one that is lost, late or doubled does no harm."""
    try:
        task.app.slots.drain(Job.objects.for_workers())
    finally:
        close_old_connections()
