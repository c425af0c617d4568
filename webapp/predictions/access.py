"""What pages and API share."""

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404

from webapp.accounts.requests import SignedIn
from webapp.downloads import download
from webapp.errors import Refusal
from webapp.predictions.models import Prediction


def own_prediction(request: SignedIn, pk: int) -> Prediction:
    return get_object_or_404(Prediction, pk=pk, search__dataset__owner=request.user)


def table_download(prediction: Prediction) -> StreamingHttpResponse:
    if not prediction.table:
        raise Refusal(f"There are no predictions. {prediction.error or 'They are being made.'}")
    return download(
        prediction.stored(prediction.table), "predictions.csv", "text/csv; charset=utf-8"
    )
