from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone


class JobQuerySet(models.QuerySet["Job"]):
    def queued(self) -> "JobQuerySet":
        return self.filter(lease=None, held=False)

    def running(self) -> "JobQuerySet":
        return self.filter(lease__gt=timezone.now())

    def for_workers(self) -> "JobQuerySet":
        return self.filter(local=False)


class Job(models.Model):
    """Outstanding work. Finishing or cancelling it deletes the row."""

    kind = models.CharField(max_length=20)
    subject = models.BigIntegerField()
    """The id of the row that the handler of this kind works on."""
    scope = models.CharField(max_length=32, db_index=True)
    local = models.BooleanField(default=False)
    """Whether the command that made the job runs it, in which case workers leave it alone."""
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


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen__gt=timezone.now() - timedelta(seconds=settings.LEASE_SECONDS))

    def slots(self) -> int:
        return self.aggregate(total=models.Sum("slots"))["total"] or 0


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    device = models.CharField(max_length=20)
    slots = models.PositiveIntegerField()
    seen = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()
