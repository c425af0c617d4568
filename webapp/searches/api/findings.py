from typing import Any

from django.http import HttpResponse
from ninja import Router

from models_zoo import spaces
from webapp.accounts.requests import SignedIn
from webapp.downloads import text_download
from webapp.searches import exports, insights, trials
from webapp.searches.access import own_search, own_trial

router = Router()


@router.get("/{int:pk}/trials")
def list_trials(request: SignedIn, pk: int) -> dict[str, Any]:
    return {"items": trials.rows(own_search(request, pk))}


@router.get("/{int:pk}/trials/{int:number}")
def trial(request: SignedIn, pk: int, number: int) -> dict[str, Any]:
    return trials.details(own_trial(request, pk, number).search, [number])[0]


@router.get("/{int:pk}/trials/{int:number}/explanation")
def explanation(request: SignedIn, pk: int, number: int) -> dict[str, Any]:
    return insights.latest(own_trial(request, pk, number).search, "explanation", number)


@router.get("/{int:pk}/importance")
def importance(request: SignedIn, pk: int) -> dict[str, float]:
    """Each dimension's share of the variation in scores; empty until it is computed."""
    return insights.latest(own_search(request, pk), "effects")["content"].get("importance", {})


@router.get("/{int:pk}/insight/{topic}")
def insight(request: SignedIn, pk: int, topic: insights.Topic) -> dict[str, Any]:
    """The `content` so far. Ask again while more is `pending`."""
    return insights.latest(own_search(request, pk), topic)


@router.get("/{int:pk}/snapshot", include_in_schema=False)
def snapshot(request: SignedIn, pk: int) -> dict[str, Any]:
    return exports.snapshot(own_search(request, pk))


@router.get("/{int:pk}/trials.csv")
def table(request: SignedIn, pk: int) -> HttpResponse:
    return text_download(exports.table(own_search(request, pk)), f"trials-{pk}.csv")


@router.get("/{int:pk}/report.html")
def report(request: SignedIn, pk: int) -> HttpResponse:
    return text_download(exports.report(own_search(request, pk)), f"search-{pk}.html")


@router.get("/{int:pk}/space.yaml")
def space(request: SignedIn, pk: int) -> HttpResponse:
    return text_download(spaces.to_yaml(own_search(request, pk).space_document), "space.yaml")
