"""A search in figures, the same for the page, the API and the command."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from django.db.models import Q, Sum

from models_zoo.durations import warmup_share
from search import Space
from webapp.jobs.waiting import why_waiting
from webapp.searches import loop
from webapp.searches.models import OPEN, Past, Phase, Run, Search, Status


def described(search: Search) -> dict[str, Any]:
    settings = "name", "status", "strategy", "seed", "concurrency", "warmup_epochs", "full_epochs"
    limits = "time_limit", "max_parameters", "max_latency"
    return {
        "id": search.pk,
        "dataset": search.dataset_id,
        **{name: getattr(search, name) for name in (*settings, *limits)},
        "phase": search.phase if search.is_open else None,
        "waiting": waiting(search) or None,
        "error": search.error or None,
        "space": search.space_document,
        "budget": None if search.by_time else search.budget,
        "past": past(search),
        "tests": search.tests,
        "schedule": search.schedule_name or ("thrifty" if search.thrifty else "paper"),
        "supernet": search.supernet or None,
    } | result(search)


def result(search: Search) -> dict[str, Any]:
    best, runs = search.best, Run.objects.filter(trial__search=search)
    assessment = search.assessment
    # During an extension, the best trial may have overtaken the model that was delivered.
    winner = (
        search.trials.get(number=members[0]) if (members := assessment.get("members", [])) else best
    )
    ended = Q(status__in=(Status.FINISHED, Status.FAILED)) | Q(ending="stopped")
    spans = runs.exclude(started=None).order_by("started").values_list("started", "reported")
    return {
        "metric": search.dataset.report["metric"],
        "validation": assessment.get("validation", best and best.score),
        "test": search.test,
        "interval": assessment.get("interval"),
        "baselines": assessment.get("baselines", {}),
        "verdict": assessment.get("sentence"),
        "members": members,
        "parameters": assessment.get("parameters"),
        "design": winner and winner.design,
        "trials": search.trials.filter(ended).count(),
        "failed": search.trials.filter(status=Status.FAILED).count(),
        "sampled": search.trials.filter(sampled=True).count(),
        "seconds": round(search.seconds, 3),
        "epochs": runs.aggregate(total=Sum("epochs"))["total"] or 0,
        "training_seconds": round(_covered(list(spans)), 3),
    }


def waiting(search: Search) -> str:
    if search.is_open and (other := loop.awaited(search)):
        return f"Waiting for {other.title} to end, so that their times can be compared."
    return why_waiting(search.scope)


def favourites(search: Search) -> list[tuple[str, object, float]]:
    """For each dimension that its supernet weighs, the value that it favours, and how much."""
    beliefs = search.supernet.get("beliefs", {})
    axes = Space.from_dict(search.space_document).axes if beliefs else []
    weighed = [(axis, beliefs[axis.name]) for axis in axes if len(beliefs.get(axis.name, ())) > 1]
    return [(axis.name, axis.values[each.index(max(each))], max(each)) for axis, each in weighed]


def past(search: Search) -> list[str]:
    return Past.objects.filter(search=search).values_list("sources", flat=True).first() or []


def _covered(spans: list[Any]) -> float:
    """The length of the union of time spans, which are sorted by their starts."""
    total, reached = 0.0, 0.0
    for start, end in (map(datetime.timestamp, span) for span in spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


@dataclass(frozen=True)
class Progress:
    share: float
    seconds_left: float | None

    @classmethod
    def of(cls, search: Search) -> Self:
        """By epochs, of which an ended run counts all, or by the time limit if that is nearer."""
        if search.status == Status.FINISHED:
            return cls(1, None)
        schedule, seconds = search.schedule, search.seconds
        if search.phase == Phase.SUPERNET:
            return cls(search.supernet.get("epoch", 0) / search.full_epochs, None)
        length = {False: schedule.warmup_epochs, True: schedule.usual_full_epochs}
        runs = Run.objects.filter(trial__search=search).values_list("full", "status", "epochs")
        unended = (*OPEN, Status.CANCELLED)
        weight = {False: warmup_share(search.dataset.report, schedule), True: 1}
        done = sum(
            weight[full] * (min(epochs, length[full]) if status in unended else length[full])
            for full, status, epochs in runs
        )
        warmup = weight[False] * length[False]
        share = done / (search.budget * warmup + schedule.final_count * length[True])
        if search.time_limit:
            share = max(share, min(seconds / search.time_limit, 1))
        known = search.is_open and done >= warmup
        share = min(share, 1)  # an extension may have more finalists than one search
        return cls(share, seconds * (1 - share) / share if known else None)
