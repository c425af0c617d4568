import pytest

from tests.webapp.test_findings import SPACE
from tests.webapp.test_loop import launch, play
from webapp.searches import services, steering, trials
from webapp.searches.models import Run, Search
from webapp.searches.plan import Plan


def test_seeds_are_summed_up_as_a_mean_and_an_interval(client, dataset):
    body = {"dataset": dataset.pk, "strategies": ["falcon-g", "falcon-lp"], "seeds": 2}
    body |= {"space": SPACE, "trials": 1}
    ids = client.post("/api/searches/comparison", body, "application/json").json()["ids"]
    play(Search.objects.last(), [0.2, 0.1, 0.9, 0.1, 0.4, 0.6, 0.9, 0.1])
    first, second = client.get("/api/searches/comparison", {"ids": ids}).json()["groups"]
    assert (first["strategy"], first["ids"], second["best"]) == ("falcon-g", ids[::2], [0.9, 0])
    assert first["by_trials"] == [pytest.approx([1, 0.4, 12.706 * 0.2], 1e-4)]
    assert "Finished seeds" in client.get("/searches/compare/", {"ids": ids}).text


def test_searches_with_other_epochs_are_not_averaged_together(client, dataset):
    plans = [Plan("paper-node", "random", 1, epochs=(n, 9)) for n in (1, 2)]
    searches = [services.launch(dataset, plan) for plan in plans]
    play(searches[-1], [0.5] * 4)
    found = client.get("/api/searches/comparison", {"ids": [each.pk for each in searches]}).json()
    assert [group["ids"] for group in found["groups"]] == [[each.pk] for each in searches]


def test_a_comparison_goes_on_in_turn_past_searches_that_are_cancelled_or_deleted(dataset):
    plan = Plan("paper-node", trials=1)
    first, second, third, last = services.launch_several(dataset, plan, ["random"], 4)
    steering.cancel(second)
    steering.delete(third)
    order = []
    play(last, [0.5] * 4, lambda job, arguments: order.append(job.scope))
    assert order == sorted(order, key=[first.scope, last.scope].index)
    assert last.status == "finished"


def test_bruteforce_trains_a_share_of_the_space_in_full(dataset):
    search, lengths = launch(dataset, 30, SPACE, strategy="random", share=0.1), []

    def watch(job, arguments):
        lengths.extend([arguments["course"].epochs] if job.kind == "train" else [])

    assert play(search, [0.1, 0.7, 0.2], watch) == 0.7
    assert (lengths, Run.objects.count()) == ([100] * 3, 3)
    assert {row["training"] for row in trials.rows(search)} == {"full"}
