"""Insight, exports and comparisons, with the real operations run in this process."""

import csv
from datetime import timedelta
from operator import methodcaller

import numpy as np
import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from tests.webapp.test_loop import begun, launch, play, start, succeed
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.jobs.reflecting import Reflecting
from webapp.searches import insights, steering
from webapp.searches.models import Search

SPACE = {"dimensions": {"layers": {"ordered": list(range(30))}}}


def reflect():
    while job := queue.claim(Job.objects.filter(kind="insight")):
        call = begun(job)
        found = getattr(Reflecting("cpu", print), call.operation)(**call.arguments)
        queue.finish(job, methodcaller("succeed", found))


def finished(dataset, trials=12):
    search = launch(dataset, trials, SPACE, strategy="falcon-paper")
    play(search, [*np.linspace(0.2, 0.7, trials), *[0.8] * 5])
    return search


def test_importance_is_empty_until_a_worker_has_computed_it(client, dataset):
    api = f"/api/searches/{finished(dataset).pk}"
    assert client.get(f"{api}/importance").json() == {}
    reflect()
    assert client.get(f"{api}/importance").json() == {"layers": 1}
    found = client.get(f"{api}/insight/effects").json()
    assert not found["pending"]
    assert found["content"]["sentences"] == [
        "With layers 8 to 11, accuracy is 0.36 better than with 0 to 3."
    ]


def test_of_an_error_the_lower_is_called_better(client, dataset):
    dataset.report["metric"] = "rmse"
    dataset.save()
    search = finished(dataset)
    reflect()
    assert insights.latest(search, "effects")["content"]["sentences"][0].startswith(
        "With layers 0 to 3, RMSE is 0.36 better"
    )


def test_a_running_search_spares_only_a_small_share_of_its_time(dataset):
    search = launch(dataset, 20, SPACE)
    for step in range(2 * 6):
        succeed(*start(), score=step / 20)

    def queued_after(seconds):
        Search.objects.update(started=F("created") - timedelta(seconds=seconds))
        search.refresh_from_db()
        for topic in ("effects", "embeddings", "effects"):
            assert insights.latest(search, topic)["pending"]
        return Job.objects.filter(kind="insight").count()

    assert [queued_after(seconds) for seconds in (0, 30, 300)] == [0, 1, 2]
    steering.delete(search)
    assert not Job.objects.exists()


def test_every_scored_design_gets_a_latency_which_the_table_has(client, dataset):
    search = finished(dataset, 3)
    search.trials.filter(number=1).update(error="=SUM(A1)")
    while insights.latest(search, "latency")["pending"]:
        reflect()
    rows = list(
        csv.DictReader(client.get(f"/api/searches/{search.pk}/trials.csv").text.splitlines())
    )
    assert [(row["number"], row["layers"], row["score"]) for row in rows[::2]] == [
        ("0", "0", "0.2"),
        ("2", "2", "0.8"),
    ]
    assert all(float(row["latency_ms"]) > 0 for row in rows)
    assert rows[1]["error"] == "'=SUM(A1)"


def test_the_pages_queries_do_not_grow_with_the_trials(client, dataset):
    def queries(search):
        pages = [f"/searches/{search.pk}/", f"/searches/{search.pk}/live/"]
        with CaptureQueriesContext(connection) as captured:
            for path in (*pages, f"/api/searches/{search.pk}/trials"):
                assert client.get(path).status_code == 200
        return len(captured)

    assert queries(finished(dataset, 3)) == queries(finished(dataset, 25))


def test_searches_are_compared_by_their_best_scores_so_far(client, dataset):
    searches = [launch(dataset, 3, SPACE, strategy="falcon-paper")]
    play(searches[0], [0.5, 0.4, 0.6, 0.7])
    searches.append(finished(dataset, 2))
    found = client.get("/api/searches/comparison", {"ids": [s.pk for s in searches]}).json()[
        "items"
    ]
    assert found[0]["by_trials"] == [[1, 0.5], [3, 0.6], [3, 0.7], [3, 0.7]]
    assert [score for _, score in found[1]["by_seconds"]] == pytest.approx([0.2, 0.7, 0.8, 0.8])
    assert "Choose from 1" in client.get("/searches/compare/", follow=True).text
