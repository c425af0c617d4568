from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from models_zoo.metrics import METRICS
from search.halving import SCHEDULES
from search.schedule import Schedule, Screening, Thrifty
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
from webapp.folders import WithFolder

MAX_NAME = 100
WARMUP_EXAMPLES = 4096
SCREENED_SHARE, LEAST_SCREENED = 1 / 8, 64
SMALL_VALIDATION, LARGE_TRAINING = 100, 20_000


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    FAILED = "failed"


ACTIVE = (Status.QUEUED, Status.RUNNING)
OPEN = (*ACTIVE, Status.PAUSED)


class Phase(models.TextChoices):
    SUPERNET = "supernet", "Training the supernet"
    EXPLORING = "exploring", "Exploring designs"
    FINALISTS = "finalists", "Training the finalists"
    TESTING = "testing", "Scoring the test part"


class SearchQuerySet(models.QuerySet["Search"]):
    def with_data(self) -> "SearchQuerySet":
        return self.select_related("dataset").defer("dataset__pictures")

    def owned_by(self, user: User) -> "SearchQuerySet":
        return self.filter(dataset__owner=user).with_data()

    def shared_by(self, secret: str) -> "SearchQuerySet":
        return self.filter(secret=secret, dataset__owner__is_active=True).exclude(secret="")


class Search(WithFolder):
    owner_lookup = "dataset__owner"
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="searches")
    name = models.CharField(max_length=MAX_NAME, blank=True)
    secret = models.CharField(max_length=64, blank=True, db_index=True)
    """Of its read-only link, if it has one."""
    origin = models.ForeignKey("Trial", models.SET_NULL, null=True, related_name="offshoots")
    """The trial of another search whose design alone it trains."""
    space = models.JSONField()
    """Dimensions as a list of pairs: their order is part of a seed's meaning."""
    space_name = models.CharField(max_length=40, blank=True)
    strategy = models.CharField(max_length=40)
    budget = models.PositiveIntegerField()
    seed = models.BigIntegerField()
    concurrency = models.PositiveIntegerField()
    spreads = models.BooleanField(default=False)
    """Whether the user left the concurrency open, so that further workers may raise it."""
    warmup_epochs = models.PositiveIntegerField(default=Schedule.warmup_epochs)
    full_epochs = models.PositiveIntegerField(default=Schedule.full_epochs)
    thrifty = models.BooleanField(default=False)
    """Whether it may depart from the paper's schedule."""
    schedule_name = models.CharField(max_length=20, blank=True)
    """Of one without finalists, if it has such."""
    after = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")
    """The search whose end it waits for, so that their times can be compared."""
    supernet = models.JSONField(default=dict)
    """Its latest `epoch`, losses and `beliefs`."""
    time_limit = models.FloatField(null=True)
    by_time = models.BooleanField(default=False)
    """Whether the time limit is all the budget that the user gave."""
    max_parameters = models.BigIntegerField(null=True)
    max_latency = models.FloatField(null=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    phase = models.CharField(max_length=20, choices=Phase, default=Phase.EXPLORING)
    error = models.TextField(blank=True)
    baselines = models.CharField(max_length=100, blank=True)
    """The name of the file with their outputs."""
    baselines_queued = models.BooleanField(default=False)
    model = models.CharField(max_length=100, blank=True)
    single = models.CharField(max_length=100, blank=True)
    """Where the model is an ensemble, the name of the file with its best member alone."""
    test = models.FloatField(null=True)
    assessment = models.JSONField(default=dict)
    """The delivered model's validation score, members and verdict."""
    tests = models.PositiveIntegerField(default=0)
    """How often it has scored the test part."""
    estimate = models.FloatField(null=True)
    """Its seconds on the reference machine, by which estimates learn how fast this one is."""
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    halted = models.DateTimeField(null=True)
    """Since when it has been paused or over."""
    idle_seconds = models.FloatField(default=0)
    """For how long it was, before it went on."""

    objects = SearchQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("search", args=[self.pk])

    @property
    def shared_path(self) -> str:
        return reverse("shared", args=[self.secret]) if self.secret else ""

    @property
    def title(self) -> str:
        return self.name or f"Search {self.pk}"

    @property
    def space_document(self) -> dict[str, Any]:
        return self.space | {"dimensions": dict(self.space["dimensions"])}

    @property
    def schedule(self) -> Schedule:
        common = self.budget, self.concurrency, self.warmup_epochs, self.full_epochs
        if self.schedule_name:
            return SCHEDULES[self.schedule_name](*common[:2], self.full_epochs, self.full_epochs)
        if not self.thrifty:
            return Schedule(*common)
        split = self.dataset.report["split"]
        if self.dataset.kind == "image":  # a few costly epochs leave nothing to stop or repeat
            if self.warmup_epochs > 1:
                return Schedule(*common, WARMUP_EXAMPLES)
            sample = max(round(SCREENED_SHARE * split["train"]), LEAST_SCREENED)
            return Screening(*common, min(sample, WARMUP_EXAMPLES))
        reruns = split["train"] <= LARGE_TRAINING and not self.origin_id
        return Thrifty(*common, WARMUP_EXAMPLES, split["valid"] < SMALL_VALIDATION, reruns)

    @property
    def limits(self) -> dict[str, float | None]:
        return {"parameters": self.max_parameters, "milliseconds": self.max_latency}

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def seconds(self) -> float:
        if not self.started:
            return 0
        passed = ((self.halted or timezone.now()) - self.started).total_seconds()
        return max(0, passed - self.idle_seconds)

    @cached_property
    def sign(self) -> int:
        """Times this, a higher score is a better one."""
        return METRICS[self.dataset.report["metric"]].sign

    def merit(self, score: float | None) -> float | None:
        return None if score is None else self.sign * score

    def predicted(self, merit: float | None) -> float | None:
        """A predicted merit as a score, of those that the metric can give."""
        if merit is None:
            return None
        return min(max(merit, 0), 1) if self.sign > 0 else max(-merit, 0)

    @property
    def ranked(self) -> models.QuerySet["Trial"]:
        """The one meaning of "best": by validation score, then loss, and then the earliest."""
        by_score = "-score" if self.sign > 0 else "score"
        return self.trials.exclude(score=None).order_by(by_score, "loss", "number")

    @property
    def best(self) -> "Trial | None":
        return self.ranked.first()

    def require_model(self) -> None:
        if not self.model:
            raise Refusal(f"Only a finished search has a model, and this one is {self.status}.")


class Past(models.Model):
    """What a search learns from, frozen at its launch. Apart, as it is large and seldom needed."""

    search = models.OneToOneField(Search, models.CASCADE, related_name="past")
    sources = models.JSONField()
    results = models.JSONField()


class Trial(models.Model):
    """One explored design. Its status is that of its warm-up."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="trials")
    number = models.PositiveIntegerField()
    design = models.JSONField()
    reason = models.JSONField(default=dict)
    """Its `basis`, the `predicted` score, the `uncertainty`, and the `nearest` earlier trial."""
    candidates = models.JSONField(default=list)
    """Promising designs that were passed over for it."""
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    score = models.FloatField(null=True)
    """The best validation score of its warm-up and its full training."""
    loss = models.FloatField(default=0)
    """The validation loss that went with that score."""
    checkpoint = models.CharField(max_length=100, blank=True)
    """The name of the file with the weights that did, while they may be needed."""
    warmup_score = models.FloatField(null=True)
    warmup_loss = models.FloatField(default=0)
    hits = models.BinaryField(default=b"")
    """A bit for each validation example, set if the warm-up got it right."""
    marks = models.JSONField(default=list)
    ending = models.CharField(max_length=20, blank=True)
    """How its warm-up ended: complete, stalled, hopeless, late or stopped."""
    parameters = models.BigIntegerField(null=True)
    sampled = models.BooleanField(default=False)
    """Whether it trained on sampled neighbourhoods, as it did not fit the device whole."""
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("search", "number", name="one_trial_a_number")]


class Run(models.Model):
    """One training of a design: its warm-up or, for a finalist, the full one or a rerun."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="runs")
    full = models.BooleanField()
    rerun = models.PositiveSmallIntegerField(default=0)
    score = models.FloatField(null=True)
    checkpoint = models.CharField(max_length=100, blank=True)
    """Of a rerun."""
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    epochs = models.PositiveIntegerField(default=0)
    device = models.CharField(max_length=20, blank=True)
    started = models.DateTimeField(null=True)
    reported = models.DateTimeField(null=True)
    elapsed = models.FloatField(null=True)
    """The search's seconds when it ended."""

    @property
    def stage(self) -> str:
        return stage_of(self.full, self.rerun)


def stage_of(full: bool, rerun: int) -> str:
    return f"rerun-{rerun}" if rerun else "full" if full else "warmup"


class Event(models.Model):
    search = models.ForeignKey(Search, models.CASCADE, related_name="events")
    seq = models.PositiveIntegerField()
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint("search", "seq", name="one_event_a_seq")]


class Insight(models.Model):
    """The latest that a worker has worked out on one topic."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="insights")
    topic = models.CharField(max_length=20)
    trial = models.IntegerField(default=-1)
    """The number of the one that an explanation is of."""
    basis = models.PositiveIntegerField(default=0)
    """How many results it rests on or, for a topic of the model, which delivery."""
    coming_basis = models.PositiveIntegerField(default=0)
    content = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    started = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)
    total_seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("search", "topic", "trial", name="one_insight")]


class SavedSpace(models.Model):
    owner = models.ForeignKey(User, models.CASCADE, related_name="spaces")
    name = models.CharField(max_length=40)
    kind = models.CharField(max_length=20)
    text = models.TextField()
    """YAML, which keeps the order of the dimensions."""

    class Meta:
        constraints = [models.UniqueConstraint("owner", "name", name="one_space_a_name")]
