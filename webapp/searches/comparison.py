"""Searches side by side."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.http import Http404

from search import SpaceError
from webapp.searches.models import Run, Search

MAX_SEARCHES = 100


def compared(owner: User, ids: Sequence[int]) -> list[dict[str, Any]]:
    if not 0 < len(set(ids)) <= MAX_SEARCHES:
        raise SpaceError(f"Choose from 1 to {MAX_SEARCHES} searches to compare.")
    searches = list(Search.objects.owned_by(owner).filter(pk__in=ids).order_by("pk"))
    if len(searches) < len(set(ids)):
        raise Http404("One of those searches does not exist.")
    runs = Run.objects.filter(trial__search__in=ids, rerun=0).exclude(score=None)
    results = defaultdict(list)
    for pk, *result in runs.values_list("trial__search", "trial__number", "elapsed", "score"):
        results[pk].append(result)
    return [_described(search, results[search.pk]) for search in searches]


def _described(search: Search, results: list[list[Any]]) -> dict[str, Any]:
    by_trials = _records(search, ((number + 1, score) for number, _, score in results))
    return {
        "id": search.pk,
        "title": search.title,
        "dataset": search.dataset_id,
        "dataset_name": search.dataset.name,
        "metric": search.dataset.report["metric"],
        "status": search.status,
        "strategy": search.strategy,
        "space": search.space_name,
        "seed": search.seed,
        "trials": by_trials[-1][0] if by_trials else 0,
        "seconds": round(search.seconds, 3),
        "best": by_trials[-1][1] if by_trials else None,
        "test": search.test,
        "interval": search.assessment.get("interval"),
        "by_trials": by_trials,
        "by_seconds": _records(search, (result[1:] for result in results)),
    }


def _records(search: Search, points: Iterable[Sequence[float]]) -> list[list[float]]:
    """Where the best validation score so far changes, and where it ends."""
    records: list[list[float]] = []
    ordered = sorted(points, key=lambda point: point[0])
    for place, score in ordered:
        if not records or search.sign * (score - records[-1][1]) > 0:
            records.append([place, score])
    return [*records, [ordered[-1][0], records[-1][1]]] if records else []
