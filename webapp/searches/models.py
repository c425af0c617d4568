from functools import cached_property
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from models_zoo.metrics import METRICS
from search.schedule import Schedule
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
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
        return self.filter(dataset__owner=user).select_related("dataset").defer("dataset__pictures")


class Search(WithFolder):
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="searches")
    space = models.JSONField()
    """Dimensions as a list of pairs: their order is part of a seed's meaning."""
    space_name = models.CharField(max_length=40, blank=True)
    strategy = models.CharField(max_length=40)
    budget = models.PositiveIntegerField()
    seed = models.BigIntegerField()
    concurrency = models.PositiveIntegerField()
    warmup_epochs = models.PositiveIntegerField(default=Schedule.warmup_epochs)
    full_epochs = models.PositiveIntegerField(default=Schedule.full_epochs)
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
        return Schedule(self.budget, self.concurrency, self.warmup_epochs, self.full_epochs)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def seconds(self) -> float:
        return (
            ((self.ended or timezone.now()) - self.started).total_seconds() if self.started else 0
        )

    @cached_property
    def sign(self) -> int:
        """Times this, a higher score is a better one."""
        metric = Dataset.objects.values_list("report__metric", flat=True).get(pk=self.dataset_id)
        return METRICS[metric].sign

    @property
    def ranked(self) -> models.QuerySet["Trial"]:
        """The one meaning of "best": by validation score, then loss, and then the earliest."""
        by_score = "-score" if self.sign > 0 else "score"
        return self.trials.exclude(score=None).order_by(by_score, "loss", "number")

    @property
    def best(self) -> "Trial | None":
        return self.ranked.first()

    @property
    def model_path(self) -> Path:
        return self.folder / self.model

    def require_model(self) -> None:
        if not self.model:
            raise Refusal(f"Only a finished search has a model, and this one is {self.status}.")


class Trial(models.Model):
    """One explored design. Its status is that of its warm-up."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="trials")
    number = models.PositiveIntegerField()
    design = models.JSONField()
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    score = models.FloatField(null=True)
    """The best validation score of its runs."""
    loss = models.FloatField(default=0)
    """The validation loss that went with that score."""
    warmup_score = models.FloatField(null=True)
    warmup_loss = models.FloatField(default=0)
    hits = models.BinaryField(default=b"")
    """A bit for each validation example, set if the warm-up got it right."""
    parameters = models.BigIntegerField(null=True)
    sampled = models.BooleanField(default=False)
    """Whether it trained on sampled neighbourhoods, as it did not fit the device whole."""
    error = models.TextField(blank=True)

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
