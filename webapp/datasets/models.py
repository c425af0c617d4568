from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from webapp.folders import WithFolder
from webapp.storage import Stored


class Dataset(WithFolder):
    class Status(models.TextChoices):
        READING = "reading"
        READY = "ready"
        NEEDS_INPUT = "needs_input"
        FAILED = "failed"

    owner_lookup = "owner"
    owner = models.ForeignKey(User, models.CASCADE, null=True)
    """None for the data of a command, which no page or call shows."""
    name = models.CharField(max_length=255)
    benchmark = models.CharField(max_length=40, blank=True)
    """Its name in the catalogue, if it is downloaded and not uploaded."""
    options = models.JSONField(default=dict)
    split_file = models.CharField(max_length=255, blank=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.READING)
    error = models.TextField(blank=True)
    report = models.JSONField(default=dict)
    pictures = models.JSONField(default=list)
    progress = models.JSONField(default=dict)
    question = models.JSONField(default=dict)
    """What is asked of the user while it needs input."""
    columns = models.JSONField(default=list)
    """As last read, so that options which made a reading fail can be put right."""
    arrays = models.CharField(max_length=100, blank=True)
    """The name of the file that holds the parsed data."""
    arrays_size = models.BigIntegerField(default=0)
    digest = models.CharField(max_length=64, blank=True)
    """That file's SHA-256."""
    created = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def data(self) -> Stored:
        return Stored(self.stored(self.arrays).name, self.digest)

    @property
    def task(self) -> str:
        return self.report["task"]

    @property
    def kind(self) -> str:
        return self.report.get("kind") or self.task.partition("-")[0]
