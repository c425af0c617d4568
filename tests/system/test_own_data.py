"""Users' own files through the browser and the API, as far as their predictions."""

import json
from io import StringIO

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.samples import image_files, molecule_table, node_tables, picture, write_zip
from tests.system.server import command, wait_for

CELLS = {"dimensions": {"backbone": {"choice": ["cells"]}, "width": {"ordered": [4, 8]}}}


def predicted(server, search, files=None):
    started = server.api.post(f"/searches/{search}/predictions", files=files).raise_for_status()
    url = f"/predictions/{started.json()['id']}"
    wait_for(lambda: server.api.get(url).json()["status"] != "running")
    text = server.api.get(f"{url}/csv").raise_for_status().text
    return pd.read_csv(StringIO(text), dtype={"id": str}, keep_default_na=False)


def test_loose_tables_to_predictions_for_the_unlabelled_nodes(server):
    nodes, edges = node_tables(300)
    known = nodes.assign(pay=nodes["pay"].mask(nodes.index >= 280))
    files = [("file", (f"{n}.csv", t.to_csv(index=False))) for n, t in (("n", known), ("e", edges))]
    asked = server.read(server.api.post("/datasets", files=files).json()["id"])
    assert (asked["status"], asked["question"]["option"]) == ("needs_input", "target")
    assert server.api.post("/searches", json={"dataset": asked["id"]}).status_code == 409
    server.api.patch(f"/datasets/{asked['id']}", json={"target": ["pay"]}).raise_for_status()
    dataset = server.read(asked["id"])
    assert (dataset["task"], dataset["metric"]) == ("node-regression", "rmse")

    search = server.launch(dataset)
    assert (
        server.wait(search)["design"]
        == min(server.trials(search), key=lambda t: t["score"])["design"]
    )
    table = predicted(server, search)
    assert table["id"].tolist() == nodes["id"][280:].tolist()
    assert abs(table["prediction"] - nodes["pay"][280:].to_numpy()).mean() < nodes["pay"].std()


def test_images_to_predictions(server, tmp_path):
    dataset = server.upload(write_zip(tmp_path / "shades.zip", image_files()))
    path = {"dimensions": {"backbone": {"choice": [str(tmp_path)]}}}
    refused = server.api.post(
        "/searches", json={"dataset": dataset["id"], "space": path, "trials": 1}
    )
    assert "FALCON_BACKBONES" in refused.json()["detail"]
    search = server.launch(dataset, space=CELLS, trials=2)
    assert server.wait(search)["test"] == 1
    files = [("file", (f"{shade}.png", picture(shade, 99))) for shade in ("blue", "red")]
    assert predicted(server, search, files)["prediction"].tolist() == ["blue", "red"]
    assert server.api.post(f"/searches/{search}/predictions").status_code == 409
    assert server.api.delete(f"/searches/{search}").status_code == 204


def test_molecules_in_the_browser(page, tmp_path):
    table = molecule_table().rename(columns={"basic": "<i>basic</i>"}).replace("yes", "<b>yes</b>")
    table.loc[5, "smiles"] = "C1CC"
    table.to_csv(tmp_path / "assay.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    page.get_by_label("Data", exact=True).set_input_files(tmp_path / "assay.csv")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_have_text("Several columns could be the target.")
    expect(page.get_by_role("cell", name="NC1CC1C1CC1", exact=True)).to_be_visible()
    page.get_by_label("<i>basic</i>").check()
    page.get_by_role("button", name="Continue").click()

    expect(page.get_by_role("heading", name="The split: scaffold")).to_be_visible()
    expect(page.locator("#classes")).to_contain_text("<b>yes</b>")
    expect(page.locator(".gallery img")).to_have_count(12)
    expect(page.get_by_role("row", name="m5 Invalid SMILES")).to_be_visible()
    page.get_by_label("Split", exact=True).select_option("group:batch")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_role("heading", name="The split: group:batch")).to_be_visible()
    page.get_by_role("link", name="New search").click()
    page.get_by_text("Limits and epochs").click()
    for label, value in (("Trials", "2"), ("Epochs of a warm-up", "2"), ("Epochs of full", "3")):
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Launch").click()

    (tmp_path / "new.csv").write_text("mol_id,SMILES\n=1+1,NC1CC1\n007,oops\n")
    page.get_by_label("New data").set_input_files(tmp_path / "new.csv", timeout=90_000)
    page.get_by_role("button", name="Predict for these").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download predictions.csv").click()
    found = pd.read_csv(download.value.path(), dtype=str)
    assert found["id"].tolist() == ["'=1+1", "007"]
    assert found["error"].isna().tolist() == [True, False]
    assert not page.locator("main b, main i").count()


@pytest.mark.parametrize("target", [[], ["--target", "size"]])
def test_inspect_asks_or_reports(tmp_path, target):
    molecule_table().to_csv(path := tmp_path / "m.csv", index=False)
    done = command(tmp_path / "home", "inspect", path, *target, "--json")
    if target:
        assert json.loads(done.stdout)["task"] == "graph-regression"
    else:
        assert done.returncode == 1
        assert "Choose --target among: 'basic', 'polar', 'size'" in done.stderr
