from typing import Any, Literal

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status

from models_zoo import spaces
from webapp.accounts.requests import SignedIn
from webapp.downloads import text_download
from webapp.searches import saved_spaces
from webapp.searches.api.searches import Strict
from webapp.searches.models import SavedSpace

router = Router()


class NewSpace(Strict):
    name: str
    kind: Literal["node", "graph", "molecule", "image"]
    space: str | dict[str, Any]


@router.post("")
def save(request: SignedIn, body: NewSpace) -> dict[str, Any]:
    """`space` is a document, or its YAML text."""
    document = spaces.parse(body.space) if isinstance(body.space, str) else body.space
    space = spaces.space_for(body.kind, document)
    return _described(saved_spaces.save(request.user, body.name, body.kind, space))


@router.get("")
def index(request: SignedIn) -> dict[str, Any]:
    return {"items": list(map(_described, request.user.spaces.order_by("name")))}


@router.get("/{int:pk}/space.yaml")
def export(request: SignedIn, pk: int) -> HttpResponse:
    return text_download(get_object_or_404(request.user.spaces, pk=pk).text, "space.yaml")


@router.delete("/{int:pk}", response={204: None})
def delete(request: SignedIn, pk: int) -> Status:
    get_object_or_404(request.user.spaces, pk=pk).delete()
    return Status(204, None)


def _described(saved: SavedSpace) -> dict[str, Any]:
    return {
        "id": saved.pk,
        "name": saved.name,
        "kind": saved.kind,
        "space": spaces.parse(saved.text),
    }
