import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import PurePath
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import ProtectedError

from models_zoo import datasets
from models_zoo.datasets import DataOptions, catalogue, store
from models_zoo.errors import DataError
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
from webapp.jobs import queue
from webapp.uploads import store as store_file
from webapp.uploads import store_upload


def upload(owner: User, files: Sequence[File], options: DataOptions, split: File | None) -> Dataset:
    dataset = Dataset(owner=owner, options=asdict(options))
    dataset.name = store_upload(dataset, files)
    return _begin(dataset, split)


def download(owner: User, name: str, options: DataOptions, split: File | None = None) -> Dataset:
    if not (benchmark := catalogue.find(name)):
        known = ", ".join(catalogue.BENCHMARKS)
        raise DataError(f"There is no benchmark '{name[:60]}'. There are {known}.")
    dataset = Dataset(owner=owner, name=benchmark, benchmark=benchmark, options=asdict(options))
    dataset.folder.mkdir()
    return _begin(dataset, split)


@transaction.atomic
def change_options(dataset: Dataset, changes: dict[str, Any], split: File | None = None) -> Dataset:
    """Read the upload again. A split that is named replaces a split file."""
    dataset = Dataset.objects.select_for_update().get(pk=dataset.pk)
    if dataset.searches.exists():
        raise Refusal("The data set has searches, so its options are fixed. Upload it again.")
    if not dataset.benchmark and not dataset.upload_folder.exists():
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


def _begin(dataset: Dataset, split: File | None) -> Dataset:
    try:
        if split:
            _store_split(dataset, split)
    except Refusal:
        shutil.rmtree(dataset.folder, ignore_errors=True)
        raise
    _read(dataset)
    return dataset


@transaction.atomic
def _read(dataset: Dataset) -> None:
    dataset.status, dataset.error, dataset.report = Dataset.Status.READING, "", {}
    dataset.pictures, dataset.progress, dataset.question = [], {}, {}
    dataset.save()
    queue.cancel(dataset.scope)
    queue.enqueue("read", dataset.pk, dataset.scope, urgent=True)


def _store_split(dataset: Dataset, file: File) -> None:
    suffix = PurePath(str(file.name)).suffix[:10]  # it tells a workbook from text
    dataset.split_file, dataset.options["split"] = f"split-{uuid4().hex}{suffix}", ""
    store_file(file, dataset.folder / dataset.split_file)
