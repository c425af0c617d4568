"""Which weights a search keeps, and which it offers to its ensemble."""

from statistics import mean

from webapp.jobs.child import Checkpoint
from webapp.searches.models import Run, Search, Trial


def tidy(search: Search, finalists: list[int]) -> None:
    """Only the best trial's are needed, and the finalists' where they resume."""
    needed = [search.ranked[0].number, *(finalists if search.schedule.resumes else [])]
    spare = search.trials.exclude(checkpoint="").exclude(number__in=needed)
    for name in spare.values_list("checkpoint", flat=True):
        search.discard(name)
    spare.update(checkpoint="")


def offered(search: Search) -> tuple[Checkpoint, list[list[Checkpoint]]]:
    """The best one, and the others by trial, in the order of their mean validation scores."""
    best, groups = search.ranked[0], []
    for trial in search.ranked.exclude(checkpoint=""):
        trainings: list[Trial | Run] = [trial, *trial.runs.exclude(checkpoint="").order_by("rerun")]
        names = [each.checkpoint for each in trainings if each != best]
        merit = search.sign * mean(each.score or 0 for each in trainings)
        groups.append((merit, [(trial.number, trial.design, search.folder / n) for n in names]))
    groups.sort(key=lambda group: -group[0])
    first = best.number, best.design, search.folder / best.checkpoint
    return first, [group for _, group in groups if group]
