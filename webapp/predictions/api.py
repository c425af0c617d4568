from typing import Any

from django.http import HttpResponseBase
from ninja import File, Router, Status, UploadedFile

from webapp.accounts.requests import SignedIn
from webapp.predictions import services
from webapp.predictions.access import own_prediction, table_download
from webapp.predictions.models import Prediction
from webapp.searches.access import own_search

router = Router()


@router.post("/searches/{int:pk}/predictions")
def create(
    request: SignedIn, pk: int, file: File[list[UploadedFile] | None] = None
) -> dict[str, Any]:
    """Predict for new data or, without a file, for the data set's unlabelled examples."""
    return _described(services.request(own_search(request, pk), file or []))


@router.get("/searches/{int:pk}/predictions")
def index(request: SignedIn, pk: int) -> dict[str, Any]:
    own = own_search(request, pk).predictions.order_by("pk")
    return {"items": [_described(prediction) for prediction in own]}


@router.get("/predictions/{int:pk}")
def detail(request: SignedIn, pk: int) -> dict[str, Any]:
    return _described(own_prediction(request, pk))


@router.get("/predictions/{int:pk}/csv")
def table(request: SignedIn, pk: int) -> HttpResponseBase:
    """predictions.csv"""
    return table_download(own_prediction(request, pk))


@router.delete("/predictions/{int:pk}", response={204: None})
def delete(request: SignedIn, pk: int) -> Status:
    services.delete(own_prediction(request, pk))
    return Status(204, None)


def _described(prediction: Prediction) -> dict[str, Any]:
    return {
        "id": prediction.pk,
        "search": prediction.search_id,
        "status": prediction.status,
        "rows": prediction.summary.get("rows"),
        "errors": prediction.summary.get("errors"),
        "error": prediction.error or None,
    }
