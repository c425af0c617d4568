"""A machine's copies of data sets from a shared storage, named by their content's hash."""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from models_zoo.datasets.store import digest_of
from webapp import storage
from webapp.storage import Stored


def fetched(file: Stored) -> Path:
    """Once, however many slots and workers ask at the same time."""
    path = settings.CACHE / f"{file.digest}.npz"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            part = path.with_suffix(".part")
            try:
                storage.copy_out(file.name, part)
                if digest_of(part) != file.digest:
                    raise OSError("the data set has been damaged")
                part.rename(path)
            finally:
                part.unlink(missing_ok=True)
        path.touch()
    return path


def prune(wanted: Container[str]) -> None:
    """Of data sets that are deleted, and of those unused for longest where there are too many."""
    with suppress(FileNotFoundError):  # another worker here is at it
        copies = [(path.stat(), path) for path in settings.CACHE.glob("*.npz")]
        total = 0
        for stat, path in sorted(copies, key=lambda copy: -copy[0].st_mtime):
            if path.stem in wanted and (not total or total + stat.st_size <= settings.CACHE_BYTES):
                total += stat.st_size
                continue
            with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
                path.unlink()
