import json
import subprocess

import pandas as pd
import psutil
import pytest

import models_zoo
from tests.system.server import MANAGE, SMALL_SPACE, command, end, environment, wait_for

pytestmark = pytest.mark.embedded


def test_search_gives_the_servers_result_and_a_model_that_predicts(
    tmp_path, server, nodes, nodes_file
):
    (tmp_path / "space.yaml").write_text(json.dumps(SMALL_SPACE))
    (tmp_path / "model.zip").write_text("an older file")
    options = [
        "--space=space.yaml",
        "--trials=6",
        "--seed=2",
        "--no-past",
        "--out=model.zip",
        "--json",
    ]
    ours = json.loads(
        command(tmp_path / "home", "search", nodes_file, *options, cwd=tmp_path).stdout
    )
    theirs = server.wait(server.launch(nodes, seed=2, past=False))
    for field in (
        "metric",
        "validation",
        "test",
        "design",
        "trials",
        "failed",
        "epochs",
        "members",
        "verdict",
    ):
        assert ours[field] == theirs[field]
    assert 0 < ours["training_seconds"] < ours["seconds"]
    assert not list((tmp_path / "home/files").iterdir())

    command(
        tmp_path / "new",
        "predict",
        "model.zip",
        nodes_file,
        "--out=p.csv",
        cwd=tmp_path,
        check=True,
    )
    assert pd.read_csv(tmp_path / "p.csv")["id"].tolist() == list(range(3000))


@pytest.mark.slow
def test_a_search_clears_up_after_a_killed_one_and_spares_a_living_one(
    tmp_path, nodes_file, request
):
    def folders():
        return set(tmp_path.glob("files/*"))

    def begin():
        line = [*MANAGE, "search", nodes_file, "--trials=500", "--concurrency=1"]
        before = folders()
        process = psutil.Popen(line, env=environment(tmp_path), stderr=subprocess.DEVNULL)
        request.addfinalizer(lambda: end(process))
        wait_for(lambda: len(folders() - before) == 2)  # its data's and its search's
        return process, folders() - before

    (living, kept), (killed, _) = begin(), begin()
    end(killed)
    command(tmp_path, "search", nodes_file, "--trials=1", "--epochs", 1, 1, check=True)
    assert folders() == kept
    living.terminate()
    assert living.wait() == 130
    assert not folders()


def test_a_time_limit_ends_a_search_with_a_model_in_the_home(tmp_path, nodes_file):
    (work := tmp_path / "work").mkdir()
    options = ["--trials=all", "--time-limit=6", "--json"]
    result = json.loads(command(tmp_path / "home", "search", nodes_file, *options, cwd=work).stdout)
    assert 0 < result["trials"] < 2000
    assert [str(path) for path in tmp_path.rglob("*.zip")] == [result["model"]]
    assert not list(work.iterdir())


def test_the_ensemble_and_its_best_network_keep_within_the_limits(tmp_path, nodes_file):
    options = ["--trials=5", "--max-parameters=8000", "--max-latency=5000", "--json"]
    options += ["--out=model.zip", "--single=single.zip"]
    result = json.loads(
        command(tmp_path / "home", "search", nodes_file, *options, cwd=tmp_path).stdout
    )
    model, single = (models_zoo.load(tmp_path / name) for name in ("model.zip", "single.zip"))
    assert (result["trials"], result["failed"]) == (5, 0)
    assert single.size <= model.size == result["parameters"] <= 8000
    assert (len(single.networks), len(model.networks)) == (1, len(result["members"]))
    assert single.manifest.design == result["design"]


def test_inspect_prints_one_object(tmp_path, nodes_file):
    report = json.loads(command(tmp_path, "inspect", nodes_file, "--json").stdout)
    expected = {"task": "node-classification", "nodes": 3000, "features": 8, "warnings": []}
    assert report.items() >= expected.items()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("inspect missing.zip", "no file missing.zip"),
        ("search DATA --space=paper-node --trials=6000", "5,832 designs"),
        ("search DATA --trials=all", "a time limit"),
        ("search DATA --device=cuda:99", "no device cuda:99"),
        ("search DATA --out=nowhere/model.zip", "Cannot write"),
        ("predict DATA DATA --out=p.csv", "not a FALCON model"),
        ("create_token a/b", "cannot be a user name"),
    ],
)
def test_bad_input_ends_with_one_message(tmp_path, nodes_file, arguments, cause):
    words = [nodes_file if word == "DATA" else word for word in arguments.split()]
    ended = command(tmp_path, *words, cwd=tmp_path)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert cause in ended.stderr
    assert len(ended.stderr.splitlines()) == 1
