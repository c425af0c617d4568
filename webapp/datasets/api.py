from typing import Any

from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, Status, UploadedFile
from pydantic import ConfigDict, field_validator

from models_zoo.datasets import DataOptions
from models_zoo.errors import DataError
from webapp.accounts.requests import SignedIn
from webapp.datasets import services
from webapp.datasets.models import Dataset

router = Router()


class Options(Schema):
    split: str = ""
    split_seed: int = 0
    metric: str = ""
    target: list[str] = []
    feature: list[str] = []
    id: str = ""
    task: str = ""
    smiles: str = ""
    graph: str = ""
    ends: list[str] = []


class Changes(Options):
    model_config = ConfigDict(extra="forbid")

    @field_validator("target", "feature", mode="before")
    @classmethod
    def _one_will_do(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


@router.post("")
def upload(
    request: SignedIn,
    options: Form[Options],
    file: File[list[UploadedFile] | None] = None,
    benchmark: Form[str] = "",
    split_file: File[UploadedFile | None] = None,
) -> dict[str, Any]:
    """Upload an archive or loose files, or name a benchmark. It is then read on a worker."""
    split: Any = split_file or request.FILES.get("split")
    if bool(file) == bool(benchmark):
        raise DataError("Send either a multipart 'file' or the name of a 'benchmark'.")
    chosen = DataOptions(**options.dict())
    if file:
        return _described(services.upload(request.user, file, chosen, split))
    return _described(services.download(request.user, benchmark, chosen, split))


@router.get("")
def index(request: SignedIn) -> dict[str, Any]:
    own = Dataset.objects.filter(owner=request.user).order_by("pk")
    return {"items": [_described(dataset) for dataset in own]}


@router.get("/{int:pk}")
def detail(request: SignedIn, pk: int) -> dict[str, Any]:
    return _described(get_object_or_404(Dataset, pk=pk, owner=request.user))


@router.patch("/{int:pk}")
def change_options(request: SignedIn, pk: int, options: Changes) -> dict[str, Any]:
    """Read the upload again with other options."""
    dataset = get_object_or_404(Dataset, pk=pk, owner=request.user)
    return _described(services.change_options(dataset, options.dict(exclude_unset=True)))


@router.delete("/{int:pk}", response={204: None})
def delete(request: SignedIn, pk: int) -> Status:
    services.delete(get_object_or_404(Dataset, pk=pk, owner=request.user))
    return Status(204, None)


def _described(dataset: Dataset) -> dict[str, Any]:
    own = {"id": dataset.pk, "name": dataset.name, "status": dataset.status}
    progress = dataset.progress if dataset.status == Dataset.Status.READING else None
    state = {name: getattr(dataset, name) or None for name in ("report", "error", "question")}
    return own | dataset.report | state | {"progress": progress or None}
