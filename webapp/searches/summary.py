"""A search in figures, the same for the page, the API and the command."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from django.db.models import Sum

from webapp.searches.models import OPEN, Past, Run, Search, Status


def result(search: Search) -> dict[str, Any]:
    best, runs = search.best, Run.objects.filter(trial__search=search)
    assessment = search.assessment
    spans = runs.exclude(started=None).order_by("started").values_list("started", "reported")
    return {
        "metric": search.dataset.report["metric"],
        "validation": assessment.get("validation", best and best.score),
        "test": search.test,
        "interval": assessment.get("interval"),
        "baselines": assessment.get("baselines", {}),
        "verdict": assessment.get("sentence"),
        "members": assessment.get("members", []),
        "parameters": assessment.get("parameters"),
        "design": best.design if best else None,
        "trials": search.trials.filter(status__in=(Status.FINISHED, Status.FAILED)).count(),
        "failed": search.trials.filter(status=Status.FAILED).count(),
        "sampled": search.trials.filter(sampled=True).count(),
        "seconds": round(search.seconds, 3),
        "epochs": runs.aggregate(total=Sum("epochs"))["total"] or 0,
        "training_seconds": round(_covered(list(spans)), 3),
    }


def reruns(search: Search) -> defaultdict[int, list[float]]:
    """Their validation scores, by trial."""
    runs = Run.objects.filter(trial__search=search, rerun__gt=0).exclude(score=None)
    found: defaultdict[int, list[Any]] = defaultdict(list)
    for number, score in runs.order_by("rerun").values_list("trial__number", "score"):
        found[number].append(score)
    return found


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
        length = {False: schedule.warmup_epochs, True: schedule.usual_full_epochs}
        runs = Run.objects.filter(trial__search=search).values_list("full", "status", "epochs")
        unended = (*OPEN, Status.CANCELLED)
        done = sum(
            min(epochs, length[full]) if status in unended else length[full]
            for full, status, epochs in runs
        )
        share = done / (search.budget * length[False] + schedule.final_count * length[True])
        if search.time_limit:
            share = max(share, min(seconds / search.time_limit, 1))
        known = search.is_open and done >= length[False]
        return cls(share, seconds * (1 - share) / share if known else None)
