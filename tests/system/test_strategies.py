import pytest
from playwright.sync_api import expect

from search.strategies import STRATEGIES
from tests.samples import write_npz
from tests.system.server import Server

pytestmark = [pytest.mark.slow, pytest.mark.embedded]


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "home").start()
    yield server
    server.kill()


def test_every_strategy_finishes_a_comparison_from_the_browser_across_a_restart(
    page, server, tmp_path
):
    dataset = server.upload(write_npz(tmp_path / "nodes.npz"))
    page.goto(f"{server.url}/datasets/{dataset['id']}/search/")
    page.get_by_label("Load a preset").select_option("paper-node")
    expect(page.locator("#size")).to_contain_text("5,832")
    page.get_by_text("Limits and epochs").click()
    page.get_by_text("Compare strategies").click()
    for name in STRATEGIES:
        page.get_by_label(name, exact=True).check()
    for label, value in {"Trials": "4", "Epochs of a warm-up": "2", "Epochs of full": "9"}.items():
        page.get_by_label(label).first.fill(value)
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".errorlist")).to_contain_text("'cat' would change")
    assert server.api.get("/searches").json()["items"] == []
    page.get_by_label("Load a preset").select_option("paper-one-shot")
    expect(page.locator("#size")).to_contain_text("3,888")
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(
        f"{len(STRATEGIES)} searches compared"
    )
    comparison, last = page.url, len(STRATEGIES)
    page.goto("about:blank")

    assert "Waiting for Search" in server.api.get(f"/searches/{last}").json()["waiting"]
    server.wait(last - 1, lambda found: found["status"] != "queued")
    server.kill()
    server.start()
    for search in range(1, last + 1):
        found = server.wait(search)
        assert (found["status"], found["trials"], found["failed"]) == ("finished", 4, 0)
    assert any(event["type"] == "supernet" for event in server.events(last))
    page.goto(comparison)
    expect(page.locator("#charts .scatterlayer .trace")).to_have_count(2 * last)
    page.goto(f"{server.url}/searches/{last}/")
    expect(page.locator("#supernet")).to_contain_text("After 9 epochs")


def test_every_strategy_that_is_killed_halfway_ends_as_if_it_had_not_been(server, tmp_path):
    dataset = server.upload(write_npz(tmp_path / "nodes.npz"))
    plan = {"space": "paper-one-shot", "trials": 6, "epochs": [2, 4], "concurrency": 1}

    def launched():
        return [server.launch(dataset, strategy=name, **plan) for name in STRATEGIES]

    def results(searches):
        assert {server.wait(search)["status"] for search in searches} == {"finished"}
        return [[(t["design"], t["score"]) for t in server.trials(each)] for each in searches]

    interrupted = launched()
    for search in interrupted:  # their jobs take turns, so all stay abreast
        server.wait(search, lambda found: found["trials"] >= 2)
    assert {each["status"] for each in server.api.get("/searches").json()["items"]} == {"running"}
    server.kill()
    server.start()
    assert results(interrupted) == results(launched())
