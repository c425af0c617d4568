import re

from playwright.sync_api import expect

import models_zoo
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import TEST, VALID


def upload(page, path):
    page.get_by_label("Data", exact=True).set_input_files(path)
    page.get_by_role("button", name="Upload").click()


def plotted(page, chart):
    script = "id => document.getElementById(id).data?.flatMap(t => t.y).filter(Number.isFinite)"
    return sorted(page.evaluate(script, chart) or [])


def test_from_upload_to_a_model_that_reproduces_its_score(page, nodes_file):
    upload(page, nodes_file)
    page.get_by_role("link", name="New search").click()
    page.get_by_label("Load a preset").select_option("paper-node")
    expect(page.locator("#size")).to_contain_text("5,832 designs")
    page.get_by_label("Rules").last.fill("layers > 8")
    expect(page.locator("#size")).to_contain_text("no design satisfies")
    page.get_by_label("Rules").last.fill("layers < 6")
    expect(page.locator("#size")).to_contain_text("2,916 designs")
    expect(page.locator("#estimate")).to_contain_text("or so")
    page.get_by_role("button", name="Edit as YAML").click()
    expect(page.get_by_label("YAML or JSON")).to_have_value(re.compile("left: layers"))
    page.get_by_label("Trials").fill("3000")
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".errorlist")).to_contain_text("has 2,916 designs")
    page.get_by_label("Trials").fill("14")
    page.get_by_role("button", name="Launch").click()

    expect(page.locator("#status")).to_have_text("running")
    page.evaluate("window.isSamePage = true")
    expect(page.locator(".phase")).to_contain_text(re.compile("About .* left"))
    page.locator("#curves").scroll_into_view_if_needed()
    page.wait_for_function("document.getElementById('curves').data?.some(t => t.x.length > 1)")
    expect(page.locator("#status")).to_have_text("finished")
    expect(page.locator("#leaders tbody tr")).to_have_count(10)
    assert page.evaluate("window.isSamePage")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the model").click()
    predictions, dataset = (
        models_zoo.load(download.value.path()).predict(nodes_file),
        read_dataset(nodes_file),
    )
    right = predictions["prediction"].astype(int) == dataset.targets.strata
    expect(page.locator("#test-score")).to_have_text(f"{right[dataset.part(TEST)].mean():.4f}")
    expect(page.locator("#validation-score")).to_have_text(
        f"{right[dataset.part(VALID)].mean():.4f}"
    )
    expect(page.locator("#verdict")).to_contain_text("beats the best baseline")
    expect(page.locator("#interval")).to_contain_text("95% interval")

    with page.expect_download() as download:
        page.get_by_role("link", name="Best single network").click()
    best = models_zoo.load(download.value.path()).manifest.validation
    expect(page.locator("tr.best")).to_contain_text(f"{best:.4f}")
    page.wait_for_function("y => document.getElementById('scores').data[0].y.at(-1) == y", arg=best)


def test_a_dropped_connection_and_a_reload_lose_nothing(page, server, nodes):
    sockets = []
    page.route_web_socket(
        re.compile("/ws/"), lambda ws: sockets.append((ws, ws.connect_to_server()))
    )
    search = server.launch(nodes, trials=14, strategy="falcon-paper")
    page.goto(f"{server.url}/searches/{search}/")
    page.locator("#curves").scroll_into_view_if_needed()
    page.wait_for_function("document.getElementById('curves').data?.some(t => t.x.length > 1)")
    for end in sockets[0]:
        end.close()
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator("#offline")).to_be_hidden()
    page.wait_for_function("document.getElementById('scores').data?.[2].x.length == 2")
    page.wait_for_function("document.getElementById('curves').data[2].x.length == 0")
    curves = plotted(page, "curves")
    assert not sockets[-1][0].url.endswith("after=0")
    assert len(curves) == 14 * 30 + 2 * 100
    page.reload()
    page.wait_for_function("document.getElementById('scores').data?.[2].x.length == 2")
    page.wait_for_function("document.getElementById('curves').data")
    assert plotted(page, "curves") == curves


def test_the_demo_starts_with_one_click_and_can_be_cancelled(page):
    page.get_by_role("button", name="Run the demo").click()
    expect(page.locator("tr.best")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_have_text("cancelled")


def test_a_corrupt_upload_is_explained(page, tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4 and no more")
    upload(page, tmp_path / "cut.zip")
    expect(page.get_by_role("alert")).to_contain_text("damaged or cut short")
