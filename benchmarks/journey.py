"""A whole piece of work with the defaults, through each interface, timed step by step."""

import json
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from playwright.sync_api import sync_playwright

from tests.system.server import ENDED, Server

Steps = Iterator[str]
"""The name of each step, once it is done."""
PREDICT = "import sys, models_zoo; models_zoo.load(sys.argv[1]).predict(sys.argv[2])"


@dataclass(frozen=True)
class Work:
    server: Server
    data: Path
    targets: list[str]
    minutes: float | None

    @property
    def model(self) -> Path:
        return self.server.home / "model.zip"


def browser(work: Work) -> Steps:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(3_600_000)
        page.goto(work.server.link)
        yield ""
        page.get_by_label("Data", exact=True).set_input_files(work.data)
        page.get_by_role("button", name="Upload").click()
        for target in work.targets:
            page.get_by_label(target, exact=True).check()
        if work.targets:
            page.get_by_role("button", name="Continue").click()
        page.get_by_role("link", name="New search").click()
        yield "read"
        page.get_by_label("Time limit").fill(str(work.minutes or ""))
        page.get_by_role("button", name="Launch").click()
        page.wait_for_url("**/searches/*/")
        page.wait_for_function("document.querySelector('a[href$=\"/model\"]')", polling=200)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the model").click()
        download.value.save_as(work.model)
        yield "search"
        page.get_by_label("New data").set_input_files(work.data)
        page.get_by_role("button", name="Predict for these").click()
        with page.expect_download():
            page.get_by_role("link", name="Download predictions.csv").click()
        yield "predict"


def http(work: Work) -> Steps:
    api = work.server.api

    def awaited(path: str, is_done: Callable[[str], bool]) -> None:
        while not is_done(api.get(path).json()["status"]):
            time.sleep(0.2)

    yield ""
    dataset = work.server.upload(work.data, target=work.targets)
    yield "read"
    plan = {"dataset": dataset["id"], "time_limit": work.minutes and 60 * work.minutes}
    search = api.post("/searches", json=plan).raise_for_status().json()["id"]
    awaited(f"/searches/{search}", lambda status: status in ENDED)
    work.model.write_bytes(api.get(f"/searches/{search}/model").raise_for_status().content)
    yield "search"
    with work.data.open("rb") as file:
        made = api.post(f"/searches/{search}/predictions", files={"file": file}).json()["id"]
    awaited(f"/predictions/{made}", lambda status: status != "running")
    api.get(f"/predictions/{made}/csv").raise_for_status()
    yield "predict"


def command(work: Work) -> Steps:
    run, targets = work.server.command, [f"--target={name}" for name in work.targets]
    yield ""
    run("inspect", work.data, *targets, check=True)
    yield "read"
    limit = [f"--time-limit={60 * work.minutes}"] if work.minutes else []
    run("search", work.data, *targets, *limit, "--out", work.model, check=True)
    yield "search"
    run("predict", work.model, work.data, "--out", work.model.with_suffix(".csv"), check=True)
    yield "predict"


def python(work: Work) -> Steps:
    """In a new process, with the model of the interface before it."""
    yield ""
    subprocess.run([sys.executable, "-c", PREDICT, work.model, work.data], check=True)
    yield "predict"


INTERFACES = {each.__name__: each for each in (browser, http, command, python)}


def timed(steps: Steps) -> Iterator[str]:
    next(steps)
    start = time.perf_counter()
    for name in steps:
        yield f"{name} {time.perf_counter() - start:.1f} s"
        start = time.perf_counter()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--target", action="append", default=[], help="if the data leaves it open")
    parser.add_argument("--minutes", type=float, help="the search's time limit")
    parser.add_argument("--via", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    given = parser.parse_args()
    with TemporaryDirectory() as home:
        work = Work(Server(Path(home)).start(), given.data, given.target, given.minutes)
        try:
            time.sleep(8)  # until the worker is warm
            for name in given.via:
                steps = " | ".join(timed(INTERFACES[name](work)))
                with ZipFile(work.model) as model:
                    test = json.loads(model.read("manifest.json"))["test"]
                print(f"| {given.data.name} | {name} | {steps} | test {test:.4f} |", flush=True)
        finally:
            work.server.kill()


if __name__ == "__main__":
    main()
