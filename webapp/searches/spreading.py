"""How many of a search's trials may be open, by the workers that there are."""

from dataclasses import replace

from search.schedule import Schedule
from webapp.datasets.models import Dataset
from webapp.jobs.models import Worker
from webapp.searches.models import Search

LARGE_GRAPH = 100_000
"""From this many nodes, two threads do four fifths of two trials' work in half the memory."""
ROUNDS = 3
"""A strategy learns only from trials that have ended, so no more than a third run at once."""


def usable_slots(slots: int, memory: int, dataset: Dataset) -> int:
    """Each training process holds the data, both raw and encoded. Images are shared."""
    if dataset.task.startswith("image"):
        return slots
    if dataset.task.startswith("node") and dataset.report["nodes"] >= LARGE_GRAPH:
        slots //= 2
    return max(1, min(slots, memory // (4 * dataset.arrays_size or 1)))


def workers_slots(dataset: Dataset) -> list[int]:
    workers = Worker.objects.alive().values_list("slots", "memory")
    return [usable_slots(slots, memory, dataset) for slots, memory in workers]


def schedule(search: Search) -> Schedule:
    """On one worker its own, which repeats. On several it widens, and waits for no straggler."""
    slots = workers_slots(search.dataset) if search.dataset.owner_id is not None else []
    if len(slots) < 2:
        return search.schedule
    widest = min(sum(slots), max(search.budget // ROUNDS, len(slots))) if search.spreads else 1
    return replace(search.schedule, concurrency=max(search.concurrency, widest), in_order=False)
