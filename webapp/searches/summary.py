"""A search in figures, the same for the page, the API and the command."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from django.db.models import Sum

from webapp.searches.models import OPEN, Run, Search, Status


def result(search: Search) -> dict[str, Any]:
    best, runs = search.best, Run.objects.filter(trial__search=search)
    spans = runs.exclude(started=None).order_by("started").values_list("started", "reported")
    return {
        "metric": search.dataset.report["metric"],
        "validation": best.score if best else None,
        "test": search.test,
        "design": best.design if best else None,
        "trials": search.trials.filter(status__in=(Status.FINISHED, Status.FAILED)).count(),
        "failed": search.trials.filter(status=Status.FAILED).count(),
        "sampled": search.trials.filter(sampled=True).count(),
        "seconds": round(search.seconds, 3),
        "epochs": runs.aggregate(total=Sum("epochs"))["total"] or 0,
        "training_seconds": round(_covered(list(spans)), 3),
    }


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
        length = {False: schedule.warmup_epochs, True: schedule.full_epochs}
        runs = Run.objects.filter(trial__search=search).values_list("full", "status", "epochs")
        unended = (*OPEN, Status.CANCELLED)
        done = sum(epochs if status in unended else length[full] for full, status, epochs in runs)
        share = done / (search.budget * length[False] + schedule.finalist_count * length[True])
        if search.time_limit:
            share = max(share, min(seconds / search.time_limit, 1))
        known = search.is_open and done >= length[False]
        return cls(share, seconds * (1 - share) / share if known else None)
