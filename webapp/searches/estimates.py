"""About how long a search will take on this server."""

from statistics import median

from models_zoo.durations import core_seconds
from search import Space, strategies
from search.halving import Full
from webapp.searches.models import Search, Status

FIXED_SECONDS = 3
"""Of loading the data, the baselines and delivery."""
SUPERNET_DESIGNS = 12
"""A supernet takes about as long as so many designs."""
RECENT = 5


def on_reference(search: Search) -> float:
    dataset, space = search.dataset, Space.from_dict(search.space_document)
    minds_cost = search.thrifty and strategies.entry(search.strategy).minds_cost
    work = core_seconds(dataset.report, dataset.arrays_size, space, search.schedule, minds_cost)
    if strategies.entry(search.strategy).is_one_shot:
        alone = Full(SUPERNET_DESIGNS, warmup_epochs=search.full_epochs)
        work += search.concurrency * core_seconds(
            dataset.report, dataset.arrays_size, space, alone, False
        )
    return FIXED_SECONDS + work / search.concurrency


def seconds(search: Search) -> float:
    """Corrected by how the latest searches on this data, or else on its task, bore theirs out."""
    whole = Search.objects.filter(status=Status.FINISHED, tests=1, time_limit=None, origin=None)
    whole = whole.filter(estimate__gt=0, dataset__report__task=search.dataset.task).order_by("-pk")
    recent = whole.filter(dataset=search.dataset)[:RECENT] or whole[:RECENT]
    slowness = median([each.seconds / (each.estimate or 1) for each in recent] or [1])
    return min(slowness * on_reference(search), search.time_limit or float("inf"))
