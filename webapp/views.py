import logging
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from webapp.accounts.requests import SignedIn
from webapp.datasets.forms import BenchmarkForm, UploadForm
from webapp.datasets.models import Dataset
from webapp.jobs.models import Worker
from webapp.searches.models import Search

logger = logging.getLogger(__name__)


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
    """Of what the server needs. It does not say why, as anybody may ask."""
    checks: dict[str, Callable[[], object]] = {"database": Worker.objects.exists}
    if settings.REDIS_URL:
        checks["redis"] = _ping_redis
    failing = [name for name, check in checks.items() if not _passes(check)]
    if failing:
        return JsonResponse({"status": "failing", "failing": failing}, status=503)
    return JsonResponse({"status": "ok"})


def _ping_redis() -> None:
    from redis import Redis

    with Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2) as redis:
        redis.ping()


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception as error:
        logger.warning("A health check failed: %s", error)
        return False
    return True
