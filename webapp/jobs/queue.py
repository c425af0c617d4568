"""A job's life. Every write names the attempt, so a report from a lost attempt changes nothing."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from webapp.jobs import turns
from webapp.jobs.handler import Handler, handler_for
from webapp.jobs.models import Job, JobQuerySet

logger = logging.getLogger(__name__)

MAX_LOSSES = 5
T = TypeVar("T")


class Revoked(Exception):
    """The job was cancelled, or has gone to another worker."""


def enqueue(kind: str, subject: int, scope: str, owner: int | None, **flags: bool) -> None:
    """Urgent jobs are short ones, for which a person or other jobs wait."""
    Job.objects.create(kind=kind, subject=subject, scope=scope, owner=owner, **flags)
    if owner is not None:
        transaction.on_commit(nudge, robust=True)


def hold(scope: str, held: bool) -> None:
    for _ in range(Job.objects.filter(scope=scope).update(held=held) * (not held)):
        transaction.on_commit(nudge, robust=True)


def nudge() -> None:
    from webapp.jobs.tasks import run_jobs  # commands that run their own jobs need no Celery

    run_jobs.apply_async(retry=False)  # the reconcilers send it again


def cancel(scope: str, **which: object) -> None:
    Job.objects.filter(scope=scope, **which).delete()


def claim(jobs: JobQuerySet, worker: str = "") -> Job | None:
    while job := turns.next_job(jobs):
        unclaimed = Job.objects.queued().filter(pk=job.pk, attempt=job.attempt)
        job.attempt += 1
        with transaction.atomic():
            if turns.take(job) and unclaimed.update(attempt=job.attempt, worker=worker, **_lease()):
                return job
    return None


def renew(job: Job) -> None:
    if not _owned(job).update(**_lease()):
        raise Revoked


@transaction.atomic
def holding(job: Job, action: Callable[[Handler], T]) -> T:
    handler = _handler(job)
    renew(job)
    return action(handler)


@transaction.atomic
def finish(job: Job, action: Callable[[Handler], None]) -> None:
    handler = _handler(job)
    if not _owned(job).delete()[0]:
        raise Revoked
    action(handler)


def release(job: Job) -> None:
    """Hand the job back through no fault of its own."""
    if _owned(job).update(lease=None) and job.owner is not None:
        transaction.on_commit(nudge, robust=True)


def lose(job: Job, cause: str) -> None:
    """Queue the job again, unless it seems to be what kills its process."""
    if job.losses + 1 < MAX_LOSSES:
        _owned(job).update(lease=None, losses=F("losses") + 1)
    else:
        finish(job, lambda handler: handler.fail(f"{cause} That happened {MAX_LOSSES} times."))


def requeue_expired() -> None:
    for job in Job.objects.for_workers().filter(lease__lt=Now()):
        try:
            with suppress(Revoked):
                lose(job, "The worker stopped answering.")
        except Exception:  # one that cannot even be failed must not hold up the others
            logger.exception("job=%s: could not be requeued", job.pk)


def _handler(job: Job) -> Handler:
    """Its row is locked before the job's, as in users' actions, or the two could deadlock."""
    try:
        return handler_for(job)
    except ObjectDoesNotExist:
        raise Revoked from None


def _owned(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, lease__isnull=False)


def _lease() -> dict[str, Any]:
    """By the database's clock, as the machines' may differ."""
    return {"lease": Now() + timedelta(seconds=settings.LEASE_SECONDS)}
