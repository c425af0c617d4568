from django.db import models
from django.urls import reverse

from webapp.folders import WithFolder
from webapp.searches.models import Search


class Prediction(WithFolder):
    class Status(models.TextChoices):
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"

    owner_lookup = "search__dataset__owner"
    search = models.ForeignKey(Search, models.CASCADE, related_name="predictions")
    name = models.CharField(max_length=255, blank=True)
    """Of the upload; empty for the data set's own unlabelled examples."""
    status = models.CharField(max_length=20, choices=Status, default=Status.RUNNING)
    progress = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    summary = models.JSONField(default=dict)
    """The numbers of `rows` and `errors`, and a `preview`."""
    table = models.CharField(max_length=100, blank=True)
    """The name of the CSV file."""
    created = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("prediction", args=[self.pk])
