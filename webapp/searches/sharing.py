"""A search's page, read-only, for whoever has its link. It shows no example of the data."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from webapp.searches import exports, insights, summary, trials
from webapp.searches.models import Search


@require_safe
def page(request: HttpRequest, secret: str) -> HttpResponse:
    search = _shared(secret)
    context = exports.page_context(search) | {"progress": summary.Progress.of(search), "past": []}
    response = render(request, "searches/shared.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


@require_safe
def live(request: HttpRequest, secret: str) -> HttpResponse:
    search = _shared(secret)
    figures = {"result": summary.result(search), "progress": summary.Progress.of(search)}
    return render(request, "searches/_shared_refresh.html", {"search": search} | figures)


@require_safe
def snapshot(request: HttpRequest, secret: str) -> HttpResponse:
    return JsonResponse(exports.snapshot(_shared(secret)))


@require_safe
def trial(request: HttpRequest, secret: str, number: int) -> HttpResponse:
    get_object_or_404((search := _shared(secret)).trials, number=number)
    return JsonResponse(trials.details(search, [number])[0])


@require_safe
def insight(request: HttpRequest, secret: str, topic: str) -> HttpResponse:
    if topic not in insights.OF_THE_SEARCH:
        raise Http404
    found = insights.latest(_shared(secret), topic)
    found["content"].pop("mistakes", None)
    return JsonResponse(found)


def _shared(secret: str) -> Search:
    return get_object_or_404(Search.objects.with_data().shared_by(secret))
