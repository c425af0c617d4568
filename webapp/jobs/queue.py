"""A job's life. Every write names the attempt, so a report from a lost attempt changes nothing."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from webapp.jobs.handler import Handler, handler_for
from webapp.jobs.models import Job, JobQuerySet

MAX_LOSSES = 5
T = TypeVar("T")


class Revoked(Exception):
    """The job was cancelled, or has gone to another worker."""


def enqueue(kind: str, subject: int, scope: str, **flags: bool) -> None:
    """Urgent jobs are short ones, for which a person or other jobs wait."""
    if not Job.objects.create(kind=kind, subject=subject, scope=scope, **flags).local:
        transaction.on_commit(nudge, robust=True)


def hold(scope: str, held: bool) -> None:
    for _ in range(Job.objects.filter(scope=scope).update(held=held) * (not held)):
        transaction.on_commit(nudge, robust=True)


def nudge() -> None:
    from webapp.jobs.tasks import run_jobs  # commands that run their own jobs need no Celery

    run_jobs.delay()


def cancel(scope: str, **which: object) -> None:
    Job.objects.filter(scope=scope, **which).delete()


def claim(jobs: JobQuerySet, worker: str = "") -> Job | None:
    while job := jobs.queued().order_by("-urgent", "pk").first():
        unclaimed = Job.objects.queued().filter(pk=job.pk, attempt=job.attempt)
        if unclaimed.update(attempt=job.attempt + 1, lease=_new_lease(), worker=worker):
            job.attempt += 1
            return job
    return None


def renew(job: Job) -> None:
    if not _owned(job).update(lease=_new_lease()):
        raise Revoked


@transaction.atomic
def holding(job: Job, action: Callable[[Handler], T]) -> T:
    renew(job)
    return action(handler_for(job))


@transaction.atomic
def finish(job: Job, action: Callable[[Handler], None]) -> None:
    if not _owned(job).delete()[0]:
        raise Revoked
    action(handler_for(job))


def release(job: Job) -> None:
    """Hand the job back through no fault of its own."""
    _owned(job).update(lease=None)


def lose(job: Job, cause: str) -> None:
    """Queue the job again, unless it seems to be what kills its process."""
    if job.losses + 1 < MAX_LOSSES:
        _owned(job).update(lease=None, losses=F("losses") + 1)
    else:
        finish(job, lambda handler: handler.fail(f"{cause} That happened {MAX_LOSSES} times."))


@transaction.atomic
def requeue_expired() -> None:
    for job in Job.objects.select_for_update().filter(local=False, lease__lt=timezone.now()):
        lose(job, "The worker stopped answering.")


def _owned(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, lease__isnull=False)


def _new_lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)
