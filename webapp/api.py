"""The HTTP API. Every error is {"detail": "a message"}."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, TooManyFilesSent
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import ValidationError

from webapp.accounts.api import PageAuth, TokenAuth
from webapp.datasets.api import router as datasets
from webapp.errors import USER_ERRORS, Refusal
from webapp.jobs.waiting import workers
from webapp.predictions.api import router as predictions
from webapp.searches.api import controls, findings, searches, spaces

api = NinjaAPI(title="FALCON AutoML", auth=[TokenAuth(), PageAuth()])
api.add_router("/datasets", datasets, tags=["data sets"])
api.add_router("/spaces", spaces.router, tags=["spaces"])
api.add_router("/searches", searches.router, tags=["searches"])
api.add_router("/searches", controls.router, tags=["steering"])
api.add_router("/searches", findings.router, tags=["trials and insight"])
api.add_router("", predictions, tags=["predictions"])


@api.get("/workers", tags=["workers"])
def list_workers(request: HttpRequest) -> dict[str, Any]:
    return workers()


def _refused(request: HttpRequest, error: object) -> HttpResponse:
    status = 409 if isinstance(error, Refusal) else 400
    return api.create_response(request, {"detail": str(error)}, status=status)


for kind in USER_ERRORS:
    api.add_exception_handler(kind, _refused)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    causes = "; ".join(f"{cause['loc'][:3][-1]}: {cause['msg']}" for cause in error.errors)
    return api.create_response(request, {"detail": causes}, status=422)


@api.exception_handler(ObjectDoesNotExist)  # it was deleted while the request waited for its lock
@api.exception_handler(Http404)
def _missing(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=404)


@api.exception_handler(TooManyFilesSent)
def _too_many(request: HttpRequest, error: TooManyFilesSent) -> HttpResponse:
    most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    return _refused(request, f"More than {most} files must come in an archive.")
