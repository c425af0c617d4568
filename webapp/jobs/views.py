from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from webapp.jobs.waiting import why_waiting


def progress_of(request: HttpRequest, scope: str, progress: dict[str, Any] | None) -> HttpResponse:
    """For a page that polls while a job runs, and reloads when it is over."""
    if progress is None:
        return HttpResponseClientRefresh()
    return render(request, "_progress.html", progress | {"waiting": why_waiting(scope)})
