"""A search as one piece: what its page starts from, a table, or a report that needs no server."""

import json
from base64 import b64encode
from io import StringIO
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from models_zoo import spaces
from search.dimensions import spelled
from webapp.filters import words
from webapp.searches import events, insights, summary, trials
from webapp.searches.models import Search

LATEST_CURVES, BEST_CURVES = 30, 5
PATIENCE = 30
"""How long a report waits for its insight, in seconds."""


def snapshot(search: Search) -> dict[str, Any]:
    """Events after `seq` bring it up to date. Some of them may be in it already."""
    seq, rows = events.last(search), trials.rows(search)
    search.refresh_from_db(fields=["status"])
    drawn = [row["number"] for row in rows[-LATEST_CURVES:]]
    drawn += [row["number"] for row in rows if row["training"] == "training"]
    drawn += search.ranked.values_list("number", flat=True)[:BEST_CURVES]
    last = search.trials.filter(number=len(rows) - 1).values_list("candidates", flat=True).first()
    return {
        "id": search.pk,
        "seq": seq,
        "status": search.status,
        "budget": None if search.by_time else search.budget,
        "metric": words(search.dataset.report["metric"]),
        "sign": search.sign,
        "members": search.assessment.get("members", []),
        "dimensions": [{"name": name} | entry for name, entry in search.space["dimensions"]],
        "trials": rows,
        "candidates": last or [],
        "curves": trials.curves(search, drawn),
    }


def page_context(search: Search) -> dict[str, Any]:
    return {
        "search": search,
        "result": summary.result(search),
        "space_yaml": spaces.to_yaml(search.space_document),
        "past": summary.past(search),
        "snapshot": snapshot(search),
    }


def table(search: Search) -> str:
    import pandas as pd  # the server otherwise does without

    from models_zoo.spreadsheet import write_csv

    timed = search.insights.filter(topic="latency").values_list("content", flat=True).first() or {}
    first = "number", "status", "training", "score", "warmup_score"
    names = [name for name, _ in search.space["dimensions"]]
    last = "parameters", "latency_ms", "seconds", "basis", "predicted", "uncertainty", "error"
    rows = [
        row
        | row["reason"]
        | {name: spelled(v) if isinstance(v, bool) else v for name, v in row["design"].items()}
        | {"latency_ms": timed.get(str(row["number"]))}
        for row in trials.rows(search)
    ]
    cells = pd.DataFrame(rows, columns=[*first, *names, *last]).convert_dtypes()
    write_csv(cells, stream := StringIO())
    return stream.getvalue()


def report(search: Search) -> str:
    """The search's page, with its scripts and all that they would ask of the API."""
    found = insights.awaited(search, PATIENCE)
    answers = {f"insight/{topic}": each | {"pending": False} for topic, each in found.items()}
    answers |= {f"trials/{each['number']}": each for each in trials.details(search)}
    own = Path(str(finders.find("falcon")))
    modules = {f"falcon/{p.relative_to(own).as_posix()}": _script(p) for p in own.rglob("*.js")}
    inlined = {
        "answers": answers,
        "imports": json.dumps({"imports": modules}),
        "style": "".join(path.read_text() for path in sorted(own.glob("*.css"))),
        "plotly": _script(Path(str(finders.find("plotly/plotly.min.js")))),
    }
    return render_to_string("searches/report.html", page_context(search) | inlined)


def _script(path: Path) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{b64encode(path.read_bytes()).decode()}"
