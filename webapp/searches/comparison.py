"""Searches side by side."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from statistics import mean, stdev
from typing import Any
from zlib import crc32

from django.contrib.auth.models import User
from django.http import Http404

from search import SpaceError
from webapp.searches.models import Run, Search, Status

MAX_SEARCHES = 100
SETTING = (
    *("space", "budget", "time_limit", "max_parameters", "max_latency"),
    *("schedule_name", "thrifty", "warmup_epochs", "full_epochs", "concurrency"),
)


def compared(owner: User, ids: Sequence[int]) -> list[dict[str, Any]]:
    if not 0 < len(set(ids)) <= MAX_SEARCHES:
        raise SpaceError(f"Choose from 1 to {MAX_SEARCHES} searches to compare.")
    searches = list(Search.objects.owned_by(owner).filter(pk__in=ids).order_by("pk"))
    if len(searches) < len(set(ids)):
        raise Http404("One of those searches does not exist.")
    runs = Run.objects.filter(trial__search__in=ids, rerun=0).exclude(score=None)
    results = defaultdict(list)
    for pk, *result in runs.values_list(
        "trial__search", "trial__number", "full", "elapsed", "score"
    ):
        results[pk].append(result)
    return [_described(search, results[search.pk]) for search in searches]


def grouped(searches: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Finished searches that differ only by their seeds, as means with 95% margins."""
    groups = defaultdict(list)
    for each in searches:
        if each["status"] == Status.FINISHED:
            groups[each["dataset"], each["strategy"], each["setting"]].append(each)
    shared = "dataset", "dataset_name", "metric", "strategy", "space"
    return [
        {name: group[0][name] for name in shared}
        | {"ids": [each["id"] for each in group]}
        | {name: _mean([each[name] for each in group]) for name in ("best", "test", "seconds")}
        | {name: _band([each[name] for each in group]) for name in ("by_trials", "by_seconds")}
        for group in groups.values()
    ]


def _mean(values: Sequence[float]) -> list[Any]:
    """And its margin, by Student's t; None of one value."""
    from scipy.special import stdtrit  # every command imports this module, and needs none of that

    if len(values) < 2:
        return [values[0], None]
    return [
        mean(values),
        stdtrit(len(values) - 1, 0.975).item() * stdev(values) / len(values) ** 0.5,
    ]


def _band(curves: list[list[list[float]]]) -> list[list[Any]]:
    """From where all have a score, at each place where any changes."""
    start = max(curve[0][0] for curve in curves)
    places = sorted({place for curve in curves for place, _ in curve if place >= start})
    return [
        [place, *_mean([curve[bisect(curve, place, key=itemgetter(0)) - 1][1] for curve in curves])]
        for place in places
    ]


def _described(search: Search, results: list[list[Any]]) -> dict[str, Any]:
    last = max((number for number, *_ in results), default=0)  # finalists train after it
    by_trials = _records(
        search, (((last if full else n) + 1, score) for n, full, _, score in results)
    )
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
        "setting": crc32(repr([getattr(search, name) for name in SETTING]).encode()),
        "trials": by_trials[-1][0] if by_trials else 0,
        "seconds": round(search.seconds, 3),
        "best": by_trials[-1][1] if by_trials else None,
        "test": search.test,
        "interval": search.assessment.get("interval"),
        "by_trials": by_trials,
        "by_seconds": _records(search, (result[2:] for result in results)),
    }


def _records(search: Search, points: Iterable[Sequence[float]]) -> list[list[float]]:
    """Where the best validation score so far changes, and where it ends."""
    records: list[list[float]] = []
    ordered = sorted(points, key=lambda point: point[0])
    for place, score in ordered:
        if not records or search.sign * (score - records[-1][1]) > 0:
            records.append([place, score])
    return [*records, [ordered[-1][0], records[-1][1]]] if records else []
