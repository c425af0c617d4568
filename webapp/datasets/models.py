from pathlib import Path

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from webapp.folders import WithFolder


class Dataset(WithFolder):
    class Status(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"

    owner = models.ForeignKey(User, models.CASCADE, null=True)
    """None for the data of a command, which no page or call shows."""
    name = models.CharField(max_length=255)
    options = models.JSONField(default=dict)
    split_file = models.CharField(max_length=255, blank=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.READING)
    error = models.TextField(blank=True)
    report = models.JSONField(default=dict)
    arrays = models.CharField(max_length=100, blank=True)
    """The name of the file that holds the parsed data."""
    created = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def upload_folder(self) -> Path:
        return self.folder / "upload"

    @property
    def arrays_path(self) -> Path:
        return self.folder / self.arrays

    @property
    def task(self) -> str:
        return self.report["task"]
