"""A job's files on its worker's disk. The training process sees only these."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage

from webapp import storage
from webapp.jobs import cache
from webapp.jobs.models import Job
from webapp.storage import Fresh, Stored, Uploaded

File = Stored | Uploaded | Fresh


def with_paths(value: Any, path_of: Callable[[File], Path]) -> Any:
    """A call's arguments, with a path in place of each file."""
    if isinstance(value, File):
        return path_of(value)
    if isinstance(value, dict):
        return {key: with_paths(each, path_of) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(with_paths(each, path_of) for each in value)
    return value


class Workspace:
    def __init__(self, job: Job) -> None:
        self.folder = settings.SCRATCH / job.stamp
        self._outputs: list[str] = []

    @storage.reaching()
    def fetch(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return with_paths(arguments, self._path)

    @storage.reaching()
    def publish(self) -> None:
        for name in self._outputs:
            if (path := self.folder / name).exists():
                storage.move_in(path, name)

    def withdraw(self) -> None:
        """What was published for a job that is no longer wanted."""
        with suppress(storage.Unavailable), storage.reaching():
            for name in self._outputs:
                default_storage.delete(name)
                if not storage.names_in(folder := name.partition("/")[0]):
                    storage.remove_folder(folder)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, file: File) -> Path:
        if isinstance(file, Fresh):
            self._outputs.append(file.name)
            (self.folder / file.name).parent.mkdir(parents=True, exist_ok=True)
            return self.folder / file.name
        if isinstance(file, Uploaded):
            paths = [self._path(Stored(name)) for name in storage.names_in(file.name)]
            if not paths:
                raise FileNotFoundError("the upload is not in this worker's FALCON_STORAGE")
            return paths[0] if len(paths) == 1 else paths[0].parent
        if not settings.SHARED_STORAGE:
            return Path(default_storage.path(file.name))
        if file.digest:
            return cache.fetched(file)
        storage.copy_out(file.name, self.folder / file.name)
        return self.folder / file.name


def clear_abandoned() -> None:
    """Those that a killed worker left."""
    folders = list(settings.SCRATCH.iterdir())
    wanted = {job.stamp for job in Job.objects.exclude(lease=None)}
    for folder in folders:
        if folder.name not in wanted:
            shutil.rmtree(folder, ignore_errors=True)
