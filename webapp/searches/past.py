"""What a new search may learn from."""

from models_zoo.priors import priors_for, signature
from search.trial import Results
from webapp.datasets.models import Dataset
from webapp.searches.models import OPEN, Search, Status

SEARCHES, LOOKED_AT, TRIALS = 8, 100, 100


def shipped(dataset: Dataset) -> dict[str, Results]:
    priors = priors_for(dataset.kind, dataset.report)
    return {f"prior on {name}": results for name, results in priors.items()}


def own(dataset: Dataset) -> dict[str, Results]:
    """The owner's latest search on each other data set of this kind, the oldest first.

    One on the same data may have had another split, and so have trained on today's test part.
    """
    if dataset.owner is None:
        return {}
    finished = Search.objects.owned_by(dataset.owner).filter(status=Status.FINISHED, budget__gt=1)
    seen, found = [signature(dataset.report)], list[Search]()
    for search in finished.order_by("-pk")[:LOOKED_AT]:
        data = signature(search.dataset.report)
        if search.dataset.kind == dataset.kind and data not in seen and len(found) < SEARCHES:
            seen.append(data)
            found.append(search)
    return {f"search {search.pk}": _results(search) for search in reversed(found)}


def _results(search: Search) -> Results:
    ended = search.trials.exclude(status__in=(*OPEN, Status.CANCELLED)).order_by("number")
    rows = ended.values_list("design", "warmup_score")[:TRIALS]
    return [(design, search.merit(score)) for design, score in rows]
