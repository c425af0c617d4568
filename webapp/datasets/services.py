import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import FileSystemStorage
from django.db import transaction
from django.db.models import ProtectedError

from models_zoo import datasets
from models_zoo.datasets import DataOptions, store
from models_zoo.errors import DataError
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
from webapp.jobs import queue


def upload(owner: User, files: Sequence[File], options: DataOptions, split: File | None) -> Dataset:
    """Several files are read as one folder."""
    names = [str(file.name) for file in files]
    if len(set(names)) < len(names):
        raise DataError("Two of the files have the same name.")
    title = names[0] if len(names) == 1 else f"{names[0][:200]} and {len(names) - 1} more"
    dataset = Dataset(owner=owner, name=title, options=asdict(options))
    try:
        for file, name in zip(files, names, strict=True):
            _store(file, dataset.upload_folder / _fitting(name))
        if split:
            _store_split(dataset, split)
    except Refusal:
        shutil.rmtree(dataset.folder, ignore_errors=True)
        raise
    _read(dataset)
    return dataset


@transaction.atomic
def change_options(dataset: Dataset, changes: dict[str, Any], split: File | None = None) -> Dataset:
    """Read the upload again. A split that is named replaces a split file."""
    dataset = Dataset.objects.select_for_update().get(pk=dataset.pk)
    if dataset.searches.exists():
        raise Refusal("The data set has searches, so its options are fixed. Upload it again.")
    if not dataset.upload_folder.exists():
        raise Refusal("This data set was not uploaded, so it cannot be read again.")
    dataset.options |= changes
    if split:
        _store_split(dataset, split)
    elif changes.get("split"):
        dataset.split_file = ""
    _read(dataset)
    return dataset


def adopt(owner: User | None, name: str, data: datasets.Dataset) -> Dataset:
    """Store data that this process has read itself."""
    dataset = Dataset(
        owner=owner, name=name[:255], status=Dataset.Status.READY, arrays="arrays.npz"
    )
    dataset.report = datasets.report(data)
    dataset.folder.mkdir()
    store.save(data, dataset.arrays_path)
    dataset.save()
    return dataset


@transaction.atomic
def delete(dataset: Dataset) -> None:
    queue.cancel(dataset.scope)
    try:
        dataset.delete()
    except ProtectedError as error:
        raise Refusal("The data set has searches. Delete those first.") from error


@transaction.atomic
def _read(dataset: Dataset) -> None:
    dataset.status, dataset.error, dataset.report = Dataset.Status.READING, "", {}
    dataset.save()
    queue.cancel(dataset.scope)
    queue.enqueue("read", dataset.pk, dataset.scope, urgent=True)


def _store_split(dataset: Dataset, file: File) -> None:
    dataset.split_file, dataset.options["split"] = f"split-{uuid4().hex}.csv", ""
    _store(file, dataset.folder / dataset.split_file)


def _store(file: File, path: Path) -> None:
    try:
        FileSystemStorage(path.parent).save(path.name, file)
    except OSError as error:
        raise Refusal(f"The server could not store the file: {error.strerror}.") from error


def _fitting(name: str) -> str:
    """File systems count bytes. The end of a name says more of its format than the start."""
    return name.encode()[-200:].decode(errors="ignore")
