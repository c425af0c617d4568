"""Users' files on their way to the storage."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django import forms
from django.core.files import File

from models_zoo.errors import DataError
from webapp import storage
from webapp.folders import WithFolder


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


@contextmanager
def new_folder(row: WithFolder) -> Iterator[None]:
    """Removed again if its row does not come about."""
    try:
        yield
    except Exception:
        storage.remove_folder(row.scope)
        raise


def store_upload(row: WithFolder, files: Sequence[File]) -> str:
    """Returns a name for them together. They are read as one folder."""
    names = [str(file.name) for file in files]
    if len(set(map(_fitting, names))) < len(names):
        raise DataError("Two of the files have the same name.")
    for file, name in zip(files, names, strict=True):
        store(row, file, f"upload/{_fitting(name)}")
    return names[0] if len(names) == 1 else f"{names[0][:200]} and {len(names) - 1} more"


def store(row: WithFolder, file: File, name: str) -> None:
    row.size += file.size
    with storage.reaching():
        storage.put(file, row.stored(name).name)


def _fitting(name: str) -> str:
    """File systems count bytes. The end of a name says more of its format than the start."""
    return name.encode()[-200:].decode(errors="ignore")
