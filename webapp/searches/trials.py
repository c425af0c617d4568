"""Trials as the page, the API, the events and the exports give them, in a few queries."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from webapp.searches.models import OPEN, Run, Search, Status, stage_of

Row = dict[str, Any]
FIELDS = ("number", "design", "status", "score", "loss", "warmup_score", "parameters", "sampled")
RUN_FIELDS = ("status", "score", "epochs", "device")
ENDINGS = {"stalled": "converged", "hopeless": "stopped early", "late": "out of time"}


def rows(search: Search, numbers: Collection[int] | None = None) -> list[Row]:
    """Of those trials, or of all."""
    trials, runs = search.trials.order_by("number"), Run.objects.filter(trial__search=search)
    if numbers is not None:
        trials, runs = trials.filter(number__in=numbers), runs.filter(trial__number__in=numbers)
    found: list[Any] = list(trials.values(*FIELDS, "ending", "error", "reason"))
    by_trial = defaultdict(list)
    fields = "trial__number", "full", "rerun", "started", "reported", *RUN_FIELDS
    for number, full, rerun, started, reported, *rest in runs.order_by("pk").values_list(*fields):
        seconds = round((reported - started).total_seconds(), 2) if started else None
        run = {"stage": stage_of(full, rerun), "seconds": seconds}
        by_trial[number].append(run | dict(zip(RUN_FIELDS, rest, strict=True)))
    return [
        _completed(trial, by_trial[trial["number"]], not search.schedule_name) for trial in found
    ]


def curves(search: Search, numbers: Collection[int] | None = None) -> list[Row]:
    """Each training's points, from the events of its last attempt."""
    events = search.events.filter(content__type__in=("trial_started", "epochs")).order_by("seq")
    if numbers is not None:
        events = events.filter(content__trial__in=numbers)
    found: dict[tuple[int, str], list[Any]] = {}
    for event in events.values_list("content", flat=True):
        key, new = (event["trial"], event["stage"]), event.get("points", [])
        points = found[key] = found[key] if new else []
        for point in new:
            while points and points[-1][0] >= point[0]:  # it ran out of memory, and began again
                points.pop()
            points.append(point)
    return [{"trial": n, "stage": stage, "points": each} for (n, stage), each in found.items()]


def details(search: Search, numbers: Collection[int] | None = None) -> list[Row]:
    chosen = search.trials.all() if numbers is None else search.trials.filter(number__in=numbers)
    candidates = dict(chosen.values_list("number", "candidates"))
    offshoots = dict(Search.objects.filter(origin__in=chosen).values_list("origin__number", "pk"))
    by_trial = defaultdict(list)
    for curve in curves(search, numbers):
        by_trial[curve["trial"]].append(curve)
    return [
        row
        | {"candidates": candidates.get(n, []), "curves": by_trial[n], "alone": offshoots.get(n)}
        for row in rows(search, numbers)
        for n in [row["number"]]
    ]


def _completed(trial: Row, runs: list[Row], has_finalists: bool) -> Row:
    scored = [run for run in runs if run["score"] is not None]
    return trial | {
        "error": trial["error"] or None,
        "training": _training(trial, runs, has_finalists),
        "reruns": [run["score"] for run in scored if run["stage"].startswith("rerun")],
        "seconds": round(sum(run["seconds"] or 0 for run in runs), 2),
        "runs": runs,
    }


def _training(trial: Row, runs: list[Row], has_finalists: bool) -> str:
    """How far it has got, in a word or two."""
    states = {run["status"] for run in runs}
    if states.intersection(OPEN):
        return "training" if Status.RUNNING in states else "queued"
    if trial["status"] != Status.FINISHED:
        return trial["ending"] or trial["status"]
    if any(run["stage"] == "full" and run["status"] == Status.FINISHED for run in runs):
        return "full"
    return ENDINGS.get(trial["ending"], "warm-up" if has_finalists else "full")
