from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Now


class JobQuerySet(models.QuerySet["Job"]):
    def queued(self) -> "JobQuerySet":
        return self.filter(lease=None, held=False)

    def running(self) -> "JobQuerySet":
        return self.filter(lease__gt=Now())

    def for_workers(self) -> "JobQuerySet":
        return self.exclude(owner=None)


class Job(models.Model):
    """Outstanding work. Finishing or cancelling it deletes the row."""

    kind = models.CharField(max_length=20)
    subject = models.BigIntegerField()
    """The id of the row that the handler of this kind works on."""
    scope = models.CharField(max_length=32, db_index=True)
    owner = models.BigIntegerField(null=True)
    """The user's id. None if the command that made the job runs it, and workers leave it alone."""
    urgent = models.BooleanField(default=False)
    held = models.BooleanField(default=False)
    """Whether it may not be claimed for now. An attempt that is running goes on."""
    worker = models.CharField(max_length=300, blank=True)
    """Who claimed it last."""
    attempt = models.PositiveIntegerField(default=0)
    losses = models.PositiveIntegerField(default=0)
    lease = models.DateTimeField(null=True)
    """Until when the attempt belongs to its worker; null while the job is queued."""

    objects = JobQuerySet.as_manager()

    @property
    def stamp(self) -> str:
        """For file names, so that an attempt thought dead cannot overwrite a later one's."""
        return f"{self.pk}-{self.attempt}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen__gt=Now() - timedelta(seconds=settings.LEASE_SECONDS))


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    device = models.CharField(max_length=20)
    slots = models.PositiveIntegerField()
    memory = models.BigIntegerField(default=0)
    """Of its machine, in bytes."""
    is_full = models.BooleanField(default=False)
    """Whether other programs have taken its GPU's memory."""
    seen = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()
