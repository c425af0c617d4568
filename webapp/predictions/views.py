from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.requests import SignedIn
from webapp.errors import USER_ERRORS, Refusal
from webapp.jobs.views import progress_of
from webapp.predictions import services
from webapp.predictions.access import own_prediction, table_download
from webapp.predictions.models import Prediction
from webapp.searches.access import own_search


@login_required
@require_POST
def create(request: SignedIn, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    try:
        return redirect(services.request(search, request.FILES.getlist("file")))
    except USER_ERRORS as error:
        messages.error(request, str(error))
        return redirect(search)


@login_required
def detail(request: SignedIn, pk: int) -> HttpResponse:
    return render(request, "predictions/detail.html", {"prediction": own_prediction(request, pk)})


@login_required
def status(request: SignedIn, pk: int) -> HttpResponse:
    prediction = own_prediction(request, pk)
    is_open = prediction.status == Prediction.Status.RUNNING
    return progress_of(request, prediction.scope, prediction.progress if is_open else None)


@login_required
def table(request: SignedIn, pk: int) -> HttpResponseBase:
    prediction = own_prediction(request, pk)
    try:
        return table_download(prediction)
    except Refusal:
        return redirect(prediction)


@login_required
@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    prediction = own_prediction(request, pk)
    services.delete(prediction)
    return redirect(prediction.search)
