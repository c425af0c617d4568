from dataclasses import replace
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema, Status
from pydantic import ConfigDict

from webapp.accounts.requests import SignedIn
from webapp.datasets.models import Dataset
from webapp.downloads import download
from webapp.searches import comparison, estimates, services, steering, summary
from webapp.searches.access import own_search
from webapp.searches.models import Search
from webapp.searches.plan import Plan

router = Router()


class Strict(Schema):
    model_config = ConfigDict(extra="forbid")


class Settings(Strict):
    name: str = Plan.name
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
    halving: bool = False
    share: float | None = None


class Launch(Settings):
    dataset: int

    def planned(self, request: SignedIn) -> tuple[Dataset, Plan]:
        dataset = get_object_or_404(Dataset, pk=self.dataset, owner=request.user)
        return dataset, Plan(**self.dict(include=set(Settings.model_fields)))


class Comparison(Launch):
    strategies: list[str]
    seeds: int = 3


class Clone(Settings):
    narrow: bool = False


class Name(Strict):
    name: str


@router.post("")
def launch(request: SignedIn, body: Launch) -> dict[str, Any]:
    """`space` is the name of a preset or a saved space, or a document. `time_limit` is in seconds.

    `epochs` are those of a warm-up and of full training. With `trials` null, the time limit is the
    budget. `max_latency` is in milliseconds. Without `past`, it learns from no earlier search.
    """
    return summary.described(services.launch(*body.planned(request)))


@router.post("/estimate")
def estimate(request: SignedIn, body: Launch) -> dict[str, float]:
    """About how long that search would take."""
    return {"seconds": round(estimates.seconds(services.planned(*body.planned(request))), 1)}


@router.get("")
def index(request: SignedIn) -> dict[str, Any]:
    own = Search.objects.owned_by(request.user).order_by("pk")
    return {"items": list(own.values("id", "name", "dataset", "status", "test"))}


@router.get("/comparison")
def compare(request: SignedIn, ids: Query[list[int]]) -> dict[str, Any]:
    found = comparison.compared(request.user, ids)
    return {"items": found, "groups": comparison.grouped(found)}


@router.post("/comparison")
def launch_several(request: SignedIn, body: Comparison) -> dict[str, list[int]]:
    """A search for each strategy and each of that many seeds. They run one after another."""
    searches = services.launch_several(*body.planned(request), body.strategies, body.seeds)
    return {"ids": [search.pk for search in searches]}


@router.get("/{int:pk}")
def detail(request: SignedIn, pk: int) -> dict[str, Any]:
    return summary.described(own_search(request, pk))


@router.patch("/{int:pk}")
def rename(request: SignedIn, pk: int, body: Name) -> dict[str, Any]:
    return summary.described(steering.rename(own_search(request, pk), body.name))


@router.post("/{int:pk}/clone")
def clone(request: SignedIn, pk: int, body: Clone) -> dict[str, Any]:
    """The same search but for what is given. `narrow` keeps the part with the best designs."""
    search, changes = own_search(request, pk), body.dict(exclude_unset=True, exclude={"narrow"})
    plan = replace(services.plan_like(search, body.narrow), **changes)
    return summary.described(services.launch(search.dataset, plan))


@router.get("/{int:pk}/model")
def model(request: SignedIn, pk: int, single: bool = False) -> HttpResponseBase:
    """model.zip; with `single`, that of the best checkpoint alone."""
    search = own_search(request, pk)
    search.require_model()
    file = search.stored((single and search.single) or search.model)
    return download(file, "single.zip" if single else "model.zip", "application/zip")


@router.delete("/{int:pk}", response={204: None})
def delete(request: SignedIn, pk: int) -> Status:
    steering.delete(own_search(request, pk))
    return Status(204, None)
