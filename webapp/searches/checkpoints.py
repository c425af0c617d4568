"""Which weights a search keeps, and which it offers to its ensemble."""

from statistics import mean

from django.db.models import Q

from search.schedule import MAX_FINALISTS
from search.trial import ranked
from webapp.jobs.child import Checkpoint
from webapp.searches import history
from webapp.searches.models import Run, Search, Trial
from webapp.storage import Stored


def tidy(search: Search) -> None:
    """Keeps the best trial's and, where they resume, those that an extension could call on."""
    resumes = search.schedule.resumes
    needed = [*search.ranked.values_list("number", flat=True)[: MAX_FINALISTS if resumes else 1]]
    if resumes:
        needed += [trial.number for trial in ranked(history.scores(search))[:MAX_FINALISTS]]
    runs = Run.objects.filter(trial__search=search).exclude(trial__number__in=needed)
    for rows in (search.trials.exclude(number__in=needed), runs):
        spare = rows.exclude(checkpoint="")
        for name in spare.values_list("checkpoint", flat=True):
            search.discard(name)
        spare.update(checkpoint="")


def names(search: Search) -> list[str]:
    """Of the files without which the search cannot be extended."""
    owners = search.trials.all(), Run.objects.filter(trial__search=search)
    kept = [rows.exclude(checkpoint="").values_list("checkpoint", flat=True) for rows in owners]
    return list(filter(None, [search.baselines, *kept[0], *kept[1]]))


def offered(search: Search) -> tuple[Checkpoint[Stored], list[list[Checkpoint[Stored]]]]:
    """The best one, and the others by trial, in the order of their mean validation scores."""
    best, groups = search.ranked[0], []
    finalists = [trial.number for trial in search.schedule.finalists(history.scores(search))]
    now_or_once = Q(number__in=finalists) | Q(runs__full=True)
    for trial in search.ranked.filter(now_or_once).exclude(checkpoint="").distinct():
        trainings: list[Trial | Run] = [trial, *trial.runs.exclude(checkpoint="").order_by("rerun")]
        names = [each.checkpoint for each in trainings if each != best]
        merit = search.sign * mean(each.score or 0 for each in trainings)
        groups.append((merit, [(trial.number, trial.design, search.stored(n)) for n in names]))
    groups.sort(key=lambda group: -group[0])
    first = best.number, best.design, search.stored(best.checkpoint)
    return first, [group for _, group in groups if group]
