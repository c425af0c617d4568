from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from search.schedule import Schedule
from webapp.datasets.models import Dataset
from webapp.folders import WithFolder


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    FAILED = "failed"


OPEN = (Status.QUEUED, Status.RUNNING)


class Phase(models.TextChoices):
    EXPLORING = "exploring", "Exploring designs"
    FINALISTS = "finalists", "Training the finalists in full"
    TESTING = "testing", "Scoring the test part"


class SearchQuerySet(models.QuerySet["Search"]):
    def owned_by(self, user: User) -> "SearchQuerySet":
        return self.filter(dataset__owner=user).select_related("dataset")


class Search(WithFolder):
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="searches")
    space = models.JSONField()
    """Dimensions as a list of pairs: their order is part of a seed's meaning."""
    space_name = models.CharField(max_length=40, blank=True)
    strategy = models.CharField(max_length=40)
    budget = models.PositiveIntegerField()
    seed = models.BigIntegerField()
    concurrency = models.PositiveIntegerField()
    time_limit = models.FloatField(null=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    phase = models.CharField(max_length=20, choices=Phase, default=Phase.EXPLORING)
    error = models.TextField(blank=True)
    checkpoint = models.CharField(max_length=100, blank=True)
    """The name of the file with the best weights so far, the only ones kept."""
    model = models.CharField(max_length=100, blank=True)
    test = models.FloatField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)

    objects = SearchQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("search", args=[self.pk])

    @property
    def space_document(self) -> dict[str, Any]:
        return self.space | {"dimensions": dict(self.space["dimensions"])}

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.budget, self.concurrency)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def seconds(self) -> float:
        return (
            ((self.ended or timezone.now()) - self.started).total_seconds() if self.started else 0
        )

    @property
    def best(self) -> "Trial | None":
        return self.trials.ranked().first()

    @property
    def model_path(self) -> Path:
        return self.folder / self.model


class TrialQuerySet(models.QuerySet["Trial"]):
    def ranked(self) -> "TrialQuerySet":
        """The one meaning of "best": the highest validation score, and then the earliest."""
        return self.exclude(score=None).order_by("-score", "number")


class Trial(models.Model):
    """One explored design. Its status is that of its warm-up."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="trials")
    number = models.PositiveIntegerField()
    design = models.JSONField()
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    score = models.FloatField(null=True)
    """The best validation score of its runs."""
    warmup_score = models.FloatField(null=True)
    hits = models.BinaryField(default=b"")
    """A bit for each validation example, set if the warm-up got it right."""
    parameters = models.BigIntegerField(null=True)
    sampled = models.BooleanField(default=False)
    """Whether it trained on sampled neighbourhoods, as it did not fit the device whole."""
    error = models.TextField(blank=True)

    objects = TrialQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("search", "number", name="one_trial_a_number")]


class Run(models.Model):
    """One training of a design: its warm-up or, for a finalist, the full one."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="runs")
    full = models.BooleanField()
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    epochs = models.PositiveIntegerField(default=0)
    device = models.CharField(max_length=20, blank=True)
    started = models.DateTimeField(null=True)
    reported = models.DateTimeField(null=True)

    @property
    def stage(self) -> str:
        return "full" if self.full else "warmup"


class Event(models.Model):
    search = models.ForeignKey(Search, models.CASCADE, related_name="events")
    seq = models.PositiveIntegerField()
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint("search", "seq", name="one_event_a_seq")]
