"""A command's data and search last only as long as it does, even if it is killed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from webapp.datasets import services as datasets
from webapp.datasets.models import Dataset
from webapp.jobs import workspace
from webapp.searches import steering

CLAIMS = settings.STATE / "commands"
"""A file for each command's data set, locked while the command lives. Other machines may share
the database, so its rows cannot tell."""


@contextmanager
def temporary(dataset: Dataset) -> Iterator[None]:
    """Deletes it afterwards, and first those of commands that could not."""
    CLAIMS.mkdir(exist_ok=True)
    claim = FileLock(own := CLAIMS / dataset.scope)
    with FileLock(settings.STATE / "commands.lock"):  # or a new claim could pass for a dead one
        claim.acquire()
        for other in set(CLAIMS.iterdir()) - {own}:
            with suppress(Timeout), FileLock(other, blocking=False):
                _delete(other)
                workspace.clear_abandoned()
    try:
        yield
    finally:
        _delete(own)
        claim.release()


def _delete(claim: Path) -> None:
    for dataset in Dataset.objects.filter(key=claim.name, owner=None):
        for search in dataset.searches.all():
            steering.delete(search)
        datasets.delete(dataset)
    claim.unlink(missing_ok=True)
