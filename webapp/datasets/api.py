from typing import Any

from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Schema, Status, UploadedFile
from pydantic import ConfigDict

from models_zoo.datasets import DataOptions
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


class Changes(Options):
    model_config = ConfigDict(extra="forbid")


@router.post("")
def upload(
    request: SignedIn,
    file: File[list[UploadedFile]],
    options: Form[Options],
    split_file: File[UploadedFile | None] = None,
) -> dict[str, Any]:
    """Upload an archive, or a format's loose files. It is then read on a worker."""
    split: Any = split_file or request.FILES.get("split")
    dataset = services.upload(request.user, file, DataOptions(**options.dict()), split)
    return _described(dataset)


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
    return own | dataset.report | {"report": dataset.report or None, "error": dataset.error or None}
