"""A search's stored trials, as its strategy and its schedule take them."""

import numpy as np

import search as engine
from search import strategies
from webapp.searches.models import OPEN, Search


def warmups(search: Search) -> list[engine.Trial]:
    """The trials as a strategy knows them."""
    examples, found = search.dataset.report["split"]["valid"], []
    rows = search.trials.order_by("number")
    fields = "number", "design", "status", "warmup_score", "marks"
    for number, design, status, score, marks in rows.values_list(*fields):
        merit = search.merit(score)
        found.append(engine.Trial(number, design, status not in OPEN, merit, marks=marks))
    if strategies.entry(search.strategy).is_papers:  # no other looks at single examples
        for trial, bits in zip(found, rows.values_list("hits", flat=True), strict=True):
            hits = np.unpackbits(np.frombuffer(bits, np.uint8), count=examples)
            trial.hits = hits.astype(bool) if len(bits) else None
    return found


def scores(search: Search) -> list[engine.Trial]:
    """As much of the warm-ups as the schedule needs, which is far less to load."""
    fields = "number", "status", "warmup_score", "warmup_loss", "marks", "ending"
    return [
        engine.Trial(
            row.number,
            design={},
            done=row.status not in OPEN,
            score=search.merit(row.warmup_score),
            loss=row.warmup_loss,
            marks=row.marks,
            stalled=row.ending == "stalled",
        )
        for row in search.trials.order_by("number").values_list(*fields, named=True)
    ]
