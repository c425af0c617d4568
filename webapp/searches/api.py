from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import ConfigDict

from webapp.accounts.requests import SignedIn
from webapp.datasets.models import Dataset
from webapp.jobs.waiting import why_waiting
from webapp.searches import services, summary
from webapp.searches.access import model_download, own_search
from webapp.searches.models import Search
from webapp.searches.plan import Plan

router = Router()


class Launch(Schema):
    model_config = ConfigDict(extra="forbid")

    dataset: int
    space: str | dict[str, Any] = "default"
    strategy: str = Plan.strategy
    trials: int | None = Plan.trials
    seed: int = Plan.seed
    time_limit: float | None = None
    concurrency: int | None = None
    epochs: tuple[int, int] | None = None
    max_parameters: int | None = None
    max_latency: float | None = None
    past: bool = Plan.past


@router.post("")
def launch(request: SignedIn, body: Launch) -> dict[str, Any]:
    """`space` is a preset's name or a document. `time_limit` is in seconds.

    `epochs` are those of a warm-up and of full training. With `trials` null, the time limit is the
    budget. `max_latency` is in milliseconds. Without `past`, it learns from no earlier search.
    """
    dataset = get_object_or_404(Dataset, pk=body.dataset, owner=request.user)
    return _described(services.launch(dataset, Plan(**body.dict(exclude={"dataset"}))))


@router.get("")
def index(request: SignedIn) -> dict[str, Any]:
    own = Search.objects.owned_by(request.user).order_by("pk")
    return {"items": list(own.values("id", "dataset", "status", "test"))}


@router.get("/{int:pk}")
def detail(request: SignedIn, pk: int) -> dict[str, Any]:
    return _described(own_search(request, pk))


@router.get("/{int:pk}/trials")
def trials(request: SignedIn, pk: int) -> dict[str, Any]:
    fields = (
        "number",
        "design",
        "status",
        "score",
        "warmup_score",
        "parameters",
        "sampled",
        "ending",
        "error",
    )
    search = own_search(request, pk)
    rows, reruns = search.trials.order_by("number").values(*fields), summary.reruns(search)
    return {
        "items": [
            row | {"error": row["error"] or None, "reruns": reruns[row["number"]]} for row in rows
        ]
    }


@router.post("/{int:pk}/cancel")
def cancel(request: SignedIn, pk: int) -> dict[str, Any]:
    return _described(services.cancel(own_search(request, pk)))


@router.get("/{int:pk}/model")
def model(request: SignedIn, pk: int, single: bool = False) -> HttpResponseBase:
    """model.zip; with `single`, that of the best checkpoint alone."""
    return model_download(own_search(request, pk), single)


@router.delete("/{int:pk}", response={204: None})
def delete(request: SignedIn, pk: int) -> Status:
    services.delete(own_search(request, pk))
    return Status(204, None)


def _described(search: Search) -> dict[str, Any]:
    return {
        "id": search.pk,
        "dataset": search.dataset_id,
        "status": search.status,
        "phase": search.phase if search.is_open else None,
        "waiting": why_waiting(search.scope) or None,
        "error": search.error or None,
        "space": search.space_document,
        "strategy": search.strategy,
        "budget": None if search.by_time else search.budget,
        "seed": search.seed,
        "concurrency": search.concurrency,
        "warmup_epochs": search.warmup_epochs,
        "full_epochs": search.full_epochs,
        "time_limit": search.time_limit,
        "max_parameters": search.max_parameters,
        "max_latency": search.max_latency,
        "past": summary.past(search),
    } | summary.result(search)
