import logging

from celery import Task
from django.db import Error, connection

from webapp.jobs.broker import app
from webapp.jobs.models import Job

logger = logging.getLogger(__name__)


@app.task(name="falcon.run_jobs", bind=True)
def run_jobs(task: Task) -> None:
    """A nudge names no job, so one that is lost, late or doubled does no harm."""
    try:
        task.app.slots.drain(Job.objects.for_workers())
    except Error as error:
        logger.warning("Could not claim a job: %s", error)
    finally:
        connection.close()
