import re

import numpy as np
import pytest
from playwright.sync_api import expect

from search import Space
from search.dimensions import spelled
from tests.system.server import SMALL_SPACE

NODES = "#graph [data-trial]"


@pytest.fixture(scope="module")
def finished(server, nodes):
    search = server.launch(nodes, trials=10, name="<i>ours</i>", epochs=[8, 8])
    server.wait(search)
    return search


def places(page):
    return page.locator(NODES).evaluate_all(
        "all => all.map(n => [n.cx, n.cy].map(c => c.baseVal.value))"
    )


def more(page, text):
    page.get_by_text("More", exact=True).click()
    page.get_by_text(text).first.click()


def test_pause_resume_and_extend_while_the_graph_grows_in_place(page, server, nodes):
    search = server.launch(nodes, trials=8, strategy="falcon-lp", epochs=[80, 5])
    server.api.post(f"/searches/{search}/pause")
    page.goto(f"{server.url}/searches/{search}/")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(f"{NODES}.explored").first).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#status")).to_have_text("paused")
    expect(page.locator("#workers")).to_contain_text(re.compile(r"cpu\s*0 of"))
    held, early = server.trials(search), places(page)
    page.wait_for_timeout(1000)
    assert server.trials(search) == held
    assert len(early) == len(held) < 8

    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#status")).to_have_text("finished")
    page.get_by_role("button", name="Extend").click()
    page.get_by_label("More trials").fill("11")
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_role("dialog")).to_contain_text("has 18 designs")
    page.get_by_label("More trials").fill("2")
    page.get_by_role("button", name="Go on").click()
    expect(page.locator("#tests")).to_contain_text("scored the test part twice")
    expect(page.locator(f"{NODES}.explored")).to_have_count(10)
    grown = places(page)
    assert grown[: len(early)] == early
    page.reload()
    expect(page.locator(NODES)).to_have_count(10)
    assert places(page) == grown


def test_the_graph_and_the_leaderboard_answer_mouse_and_keyboard(page, server, finished):
    page.goto(f"{server.url}/searches/{finished}/")
    expect(page.get_by_role("heading", level=1)).to_contain_text("<i>ours</i>")
    best = int(page.locator("tr.best td").first.inner_text())
    other = 8 if best == 9 else 9
    page.locator(NODES).nth(other).scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    page.locator(NODES).nth(other).hover()
    expect(page.locator("#tip")).to_contain_text("best: ")
    page.locator(NODES).nth(other).click()
    expect(page.locator("#reason")).to_contain_text(re.compile("predicted .* nearest earlier"))
    page.get_by_role("button", name="Explain its prediction").click()
    expect(page.locator("#trial .bars")).to_contain_text("layers")
    page.keyboard.press("Escape")
    page.locator("#graph").press("Enter")
    expect(page.locator("#trial-title")).to_have_text(f"Trial {best}")
    page.keyboard.press("Escape")
    page.get_by_label("Trials shown").fill("7")
    expect(page.locator(NODES)).to_have_count(7)
    expect(page.locator("#graph .hoped").first).to_be_visible()

    page.get_by_role("button", name="Trial", exact=True).click()
    page.get_by_label("Filter the trials").fill("layers > 1 aggregation!=max")
    designs = [trial["design"] for trial in server.trials(finished)]
    wanted = [n for n, d in enumerate(designs) if d["layers"] > 1 and d["aggregation"] != "max"]
    expect(page.locator("#leaders td:first-child")).to_have_text(list(map(str, wanted)))
    expect(page.locator("#parallel polyline")).to_have_count(len(wanted))


def test_the_report_has_all_the_insight_and_needs_no_server(
    page, server, nodes, finished, tmp_path
):
    (path := tmp_path / "report.html").write_bytes(
        server.api.get(f"/searches/{finished}/report.html").content
    )
    page.context.set_offline(True)
    page.goto(path.as_uri())
    for chart in ("scores", "history", "map", "forecast", "by-size", "by-latency", "fit"):
        expect(page.locator(f"#{chart} .trace").first).to_be_attached()
    right = page.locator(".matrix tbody tr").evaluate_all(
        "rows => rows.reduce((sum, row, n) => sum + Number(row.cells[n + 1].textContent), 0)"
    )
    assert right / nodes["split"]["test"] == pytest.approx(server.wait(finished)["test"])
    page.locator("tr.best button").click()
    expect(page.locator("#trial .trace").first).to_be_attached()


def test_a_design_of_ones_own_is_queued_stopped_and_another_trained_alone(page, server, nodes):
    search = server.launch(nodes, trials=17, epochs=[20, 4])
    server.wait(search, lambda found: found["trials"])
    server.api.post(f"/searches/{search}/pause")
    page.goto(f"{server.url}/searches/{search}/")
    expect(page.locator("#workers")).to_contain_text(re.compile(r"cpu\s*0 of"))
    asked = [trial["design"] for trial in server.trials(search)]
    design = Space.from_dict(SMALL_SPACE).sample(np.random.default_rng(0), avoiding=asked)
    more(page, "Try a design of your own")
    for name, value in design.items():
        page.get_by_role("dialog").get_by_label(name).select_option(label=spelled(value, 3))
    page.get_by_role("button", name="Queue it").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    own = next(trial for trial in server.trials(search) if trial["reason"]["basis"] == "user")
    assert own["design"] == design
    page.locator(NODES).nth(own["number"]).click()
    page.get_by_role("button", name="Stop this trial").click()
    expect(page.locator("#trial .figures")).to_contain_text("stopped")
    page.keyboard.press("Escape")
    page.locator(NODES).first.click()
    page.get_by_role("button", name="Train fully").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"Trial 0 of Search {search}")
    expect(page.get_by_role("link", name="Download the model")).to_be_visible()

    page.goto(f"{server.url}/searches/{search}/")
    page.on("dialog", lambda dialog: dialog.accept())
    more(page, "Delete")
    expect(page).to_have_url(f"{server.url}/")
    assert server.api.get(f"/searches/{search}").status_code == 404


def test_a_narrowed_space_is_exported_imported_and_saved(page, server, finished):
    page.goto(f"{server.url}/searches/{finished}/")
    more(page, "Clone, narrowed")
    page.get_by_text("Save, import or export").click()
    size = page.locator("#size p").first.inner_text()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export YAML").click()
    page.get_by_label("Load a preset").select_option("paper-node")
    expect(page.locator("#size")).to_contain_text("5,832")
    page.get_by_text("Save, import or export").click()
    page.get_by_label("Import YAML").set_input_files(download.value.path())
    expect(page.locator("#size p").first).to_have_text(size)
    page.get_by_text("Save, import or export").click()
    page.get_by_label("Name of the space").fill("narrow")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Load a preset")).to_contain_text("narrow")


def test_ticked_searches_are_compared(page, server, nodes, finished):
    server.wait(other := server.launch(nodes, trials=1, epochs=[4, 4]))
    page.goto(server.url)
    page.get_by_label("Compare <i>ours</i>").check()
    page.get_by_label(f"Compare Search {other}", exact=True).check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#charts .scatterlayer .trace")).to_have_count(4)
    expect(page.locator(".legendtext").first).to_have_text("<i>ours</i>")
