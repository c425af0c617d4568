from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import ProtectedError

from models_zoo import datasets
from models_zoo.datasets import DataOptions, catalogue, store
from models_zoo.errors import DataError
from webapp import storage
from webapp.accounts import quotas
from webapp.datasets.models import Dataset
from webapp.errors import Refusal
from webapp.jobs import queue
from webapp.uploads import new_folder, store_upload
from webapp.uploads import store as store_file


def upload(owner: User, files: Sequence[File], options: DataOptions, split: File | None) -> Dataset:
    quotas.require_room(owner, files)
    with new_folder(dataset := Dataset(owner=owner, options=asdict(options))):
        dataset.name = store_upload(dataset, files)
        return _read(dataset, _stored_split(dataset, split))


def download(owner: User, name: str, options: DataOptions, split: File | None = None) -> Dataset:
    if not (benchmark := catalogue.find(name)):
        known = ", ".join(catalogue.BENCHMARKS)
        raise DataError(f"There is no benchmark '{name[:60]}'. There are {known}.")
    quotas.require_room(owner)
    dataset = Dataset(owner=owner, name=benchmark, benchmark=benchmark, options=asdict(options))
    with new_folder(dataset):
        return _read(dataset, _stored_split(dataset, split))


def change_options(dataset: Dataset, changes: dict[str, Any], split: File | None = None) -> Dataset:
    """Read the upload again. A split that is named replaces a split file."""
    _require_changeable(dataset)
    if not dataset.benchmark and not storage.names_in(dataset.upload.name):
        raise Refusal("This data set was not uploaded, so it cannot be read again.")
    quotas.require_room(dataset.owner, [split] if split else [])
    split_file = _stored_split(dataset, split)
    with transaction.atomic():
        _require_changeable(dataset := dataset.locked())
        if dataset.split_file and (split_file or changes.get("split")):
            dataset.discard(dataset.split_file)
            dataset.split_file = ""
        dataset.options |= changes
        return _read(dataset, split_file)


def adopt(owner: User | None, name: str, data: datasets.Dataset) -> Dataset:
    """Store data that this process has read itself."""
    quotas.require_room(owner)
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        facts = store.save(data, path := Path(folder, "arrays.npz"))
        dataset = Dataset(owner=owner, name=name[:255], arrays=path.name, **facts)
        storage.move_in(path, dataset.data.name)
    dataset.status, dataset.report = Dataset.Status.READY, datasets.report(data)
    dataset.size = dataset.arrays_size
    dataset.save()
    return dataset


@transaction.atomic
def delete(dataset: Dataset) -> None:
    queue.cancel(dataset.locked().scope)
    try:
        dataset.delete()
    except ProtectedError as error:
        raise Refusal("The data set has searches. Delete those first.") from error


def _require_changeable(dataset: Dataset) -> None:
    if dataset.searches.exists():
        raise Refusal("The data set has searches, so its options are fixed. Upload it again.")


@transaction.atomic
def _read(dataset: Dataset, split_file: str) -> Dataset:
    if split_file:
        dataset.split_file, dataset.options["split"] = split_file, ""
    dataset.status, dataset.error, dataset.report = Dataset.Status.READING, "", {}
    dataset.pictures, dataset.progress, dataset.question = [], {}, {}
    dataset.save()
    queue.cancel(dataset.scope)
    queue.enqueue("read", dataset.pk, dataset.scope, dataset.owner_id, urgent=True)
    return dataset


def _stored_split(dataset: Dataset, file: File | None) -> str:
    if not file:
        return ""
    suffix = Path(str(file.name)).suffix[:10]  # it tells a workbook from text
    store_file(dataset, file, name := f"split-{uuid4().hex}{suffix}")
    return name
