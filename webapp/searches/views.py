"""The pages of launched searches. Their buttons call the API."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from search import SpaceError
from webapp.accounts.requests import SignedIn
from webapp.filters import words
from webapp.jobs.waiting import workers
from webapp.searches import comparison, exports, services, summary
from webapp.searches.access import own_search
from webapp.searches.models import OPEN, Run, Search, Status


@login_required
@require_POST
def demo(request: SignedIn) -> HttpResponse:
    return redirect(services.launch_demo(request.user))


@login_required
def detail(request: SignedIn, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    return render(request, "searches/detail.html", exports.page_context(search) | _live(search))


@login_required
def live(request: SignedIn, pk: int) -> HttpResponse:
    search = own_search(request, pk)
    context = {"search": search, "result": summary.result(search)} | _live(search)
    return render(request, "searches/_refresh.html", context)


@login_required
def compare(request: SignedIn) -> HttpResponse:
    ids = [int(text) for text in request.GET.getlist("ids") if text.isdecimal() and len(text) < 18]
    try:
        found = comparison.compared(request.user, ids)
    except SpaceError as error:
        messages.error(request, str(error))
        return redirect("home")
    searches = [each | {"metric": words(each["metric"])} for each in found]
    is_open = any(each["status"] in OPEN for each in found)
    context = {"searches": searches, "groups": comparison.grouped(searches), "is_open": is_open}
    return render(request, "searches/compare.html", context)


def _live(search: Search) -> dict[str, Any]:
    return {
        "progress": summary.Progress.of(search),
        "waiting": summary.waiting(search),
        "favourites": summary.favourites(search),
        "workers": workers(),
        "training": Run.objects.filter(trial__search=search, status=Status.RUNNING).count(),
        "all_tests": search.dataset.searches.aggregate(total=Sum("tests"))["total"],
    }
