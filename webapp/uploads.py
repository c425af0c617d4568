"""Users' files on their way to the disk."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from django import forms
from django.core.files import File
from django.core.files.storage import FileSystemStorage

from models_zoo.errors import DataError
from webapp.errors import Refusal
from webapp.folders import WithFolder


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


def store_upload(row: WithFolder, files: Sequence[File]) -> str:
    """Returns a name for them together. They are read as one folder."""
    names = [str(file.name) for file in files]
    if len(set(map(_fitting, names))) < len(names):
        raise DataError("Two of the files have the same name.")
    try:
        for file, name in zip(files, names, strict=True):
            store(file, row.upload_folder / _fitting(name))
    except Refusal:
        shutil.rmtree(row.folder, ignore_errors=True)
        raise
    return names[0] if len(names) == 1 else f"{names[0][:200]} and {len(names) - 1} more"


def store(file: File, path: Path) -> None:
    try:
        FileSystemStorage(path.parent).save(path.name, file)
    except OSError as error:
        raise Refusal(f"The server could not store the file: {error.strerror}.") from error


def _fitting(name: str) -> str:
    """File systems count bytes. The end of a name says more of its format than the start."""
    return name.encode()[-200:].decode(errors="ignore")
