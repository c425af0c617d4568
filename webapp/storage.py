"""Stored files, through Django's storage API, so that they may lie on a shared volume or in S3."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from webapp.errors import Refusal


@dataclass(frozen=True)
class Stored:
    """A file that a job reads. One with a digest is worth keeping in a worker's cache."""

    name: str
    digest: str = ""


@dataclass(frozen=True)
class Uploaded:
    """The folder of an upload. A job is given its one file or, of several, the folder."""

    name: str


@dataclass(frozen=True)
class Fresh:
    """A file that a job may write."""

    name: str


class Unavailable(Refusal):
    """No fault of the work itself: a disk is full, or the storage is out of reach."""


class _Movable(File):
    def temporary_file_path(self) -> str:
        """With this, a file system's storage moves the file instead of copying it."""
        return self.file.name  # type: ignore[union-attr]


@contextmanager
def reaching() -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise
    except Exception as error:  # each kind of storage has errors of its own
        cause = getattr(error, "strerror", None) or error
        raise Unavailable(f"The stored files could not be read or written: {cause}.") from error


def move_in(path: Path, name: str) -> None:
    with path.open("rb") as stream:
        put(_Movable(stream), name)


def put(file: File, name: str) -> None:
    try:
        default_storage.save(name, file)
    except OSError:
        default_storage.delete(name)  # or a part of it would keep a full disk full
        raise


def copy_out(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target, 2**20)


@reaching()
def names_in(folder: str) -> list[str]:
    """Of all the files beneath it."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return []
    deeper = [name for each in folders for name in names_in(f"{folder}/{each}")]
    return [f"{folder}/{name}" for name in files] + deeper


def size_of(folder: str) -> int:
    total = 0
    for name in names_in(folder):
        with suppress(FileNotFoundError):
            total += default_storage.size(name)
    return total


def remove_folder(folder: str) -> None:
    if isinstance(default_storage, FileSystemStorage):
        return shutil.rmtree(default_storage.path(folder), ignore_errors=True)
    for name in names_in(folder):
        default_storage.delete(name)
    return None
