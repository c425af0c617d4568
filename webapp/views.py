from django.contrib.auth.decorators import login_required
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from webapp.accounts.requests import SignedIn
from webapp.datasets.forms import BenchmarkForm, UploadForm
from webapp.datasets.models import Dataset
from webapp.searches.models import Search


@login_required
def home(request: SignedIn) -> HttpResponse:
    context = {
        "form": UploadForm(),
        "benchmarks": BenchmarkForm(),
        "datasets": Dataset.objects.filter(owner=request.user).defer("pictures").order_by("-pk"),
        "searches": Search.objects.owned_by(request.user).order_by("-pk"),
        "spaces": request.user.spaces.order_by("name"),
    }
    return render(request, "home.html", context)


def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return JsonResponse({"status": "ok"})
