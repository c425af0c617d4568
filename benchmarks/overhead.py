"""A search launched in a browser, against the same trials and proposals in a bare loop."""

import os
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.common import data_path, paper_space
from benchmarks.epochs import our_trainer
from models_zoo.blueprints import GraphBlueprint
from models_zoo.spaces import space_for
from search import Design, Space, Study, Trial
from search.course import Course
from search.schedule import Schedule, training_seed
from webapp.jobs.devices import Device

TRIALS = 30
FIRST_POINT = "document.getElementById('curves')?.data?.some(trace => trace.x.length)"


@contextmanager
def signed_in_page() -> Iterator[Page]:
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        command = [sys.executable, "-m", "webapp", "serve", "--port=0"]
        environment = os.environ | {"FALCON_HOME": home}
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium")
                ).new_page()
                page.set_default_timeout(3_600_000)
                page.goto(next(line.strip() for line in server.stdout or () if "http://" in line))
                yield page
            finally:
                server.terminate()


def launched(page: Page, form: str, space: str, seed: int) -> float:
    """The time of the click."""
    page.goto(form)
    with page.expect_response("**/size/"):
        page.get_by_label("Load a preset").select_option(space)
    page.get_by_label("Strategy").select_option("falcon-paper")
    page.get_by_label("Seed").fill(str(seed))
    start = time.perf_counter()
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url("**/searches/*/", wait_until="commit")
    return start


def in_browser(page: Page, form: str, space: str, seed: int) -> tuple[float, str]:
    """Seconds from the click to the download button, and the best score."""
    start = launched(page, form, space, seed)
    page.wait_for_function("document.querySelector('a[href$=\"/model\"]')", polling=100)
    return time.perf_counter() - start, page.inner_text("#validation-score")


@cache
def _space(name: str) -> Space:
    return space_for("graph", paper_space(name))


def _propose(name: str, seed: int, trials: list[Trial]) -> Design:
    return Study(_space(name), "falcon-paper", TRIALS, seed, trials=trials).ask().design


def _train(name: str, seed: int, trial: Trial, epochs: int) -> Trial:
    blueprint, seed = GraphBlueprint.of(trial.design), training_seed(seed, trial.number)
    best = our_trainer(name, "cpu").train(blueprint, Course(epochs), seed).best
    return Trial(trial.number, trial.design, True, best.score, best.hits)


def _load(name: str) -> None:
    our_trainer(name, "cpu")


def bare(pool: ProcessPoolExecutor, schedule: Schedule, name: str, seed: int) -> tuple[float, str]:
    """With no database, broker or page, and without scoring the test part."""
    start, trials, proposal = time.perf_counter(), list[Trial](), None
    queued, running = list[Trial](), set[Future[Any]]()
    while running or queued or len(trials) < TRIALS:
        if proposal is None and schedule.may_propose(trials):
            running.add(proposal := pool.submit(_propose, name, seed, schedule.history(trials)))
        while queued and len(running) < schedule.concurrency:
            running.add(pool.submit(_train, name, seed, queued.pop(0), schedule.warmup_epochs))
        done, running = wait(running, return_when=FIRST_COMPLETED)
        for future in done:
            if future is proposal:
                trials.append(Trial(len(trials), future.result()))
                queued, proposal = [*queued, trials[-1]], None
            else:
                trials[future.result().number] = future.result()
    full = [
        pool.submit(_train, name, seed, t, schedule.full_epochs) for t in schedule.finalists(trials)
    ]
    best = max(trial.score or 0 for trial in [*trials, *(future.result() for future in full)])
    return time.perf_counter() - start, f"{best:.4f}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="Cora")
    parser.add_argument("--seeds", type=int, default=3)
    given, slots = parser.parse_args(), Device.named("cpu").slots
    schedule = Schedule(TRIALS, min(slots, TRIALS // 6))
    pool = ProcessPoolExecutor(slots, get_context("spawn"), _load, (given.data,))
    with pool, signed_in_page() as page:
        list(pool.map(time.sleep, [10] * slots))  # until both sides are warm
        page.get_by_label("Data", exact=True).set_input_files(data_path(given.data))
        page.get_by_role("button", name="Upload").click()
        page.get_by_role("link", name="New search").click()
        form = page.url
        for seed in range(given.seeds):
            seconds, score = in_browser(page, form, paper_space(given.data), seed)
            page.goto(form)
            time.sleep(10)  # for the insight that the finished page has asked for
            alone, same_score = bare(pool, schedule, given.data, seed)
            assert score == same_score, "the two ran different searches"
            times = f"{seconds:.1f} s | {alone:.1f} s | {seconds / alone:.2f}x"
            print(f"| {given.data}, seed {seed} | {times} |", flush=True)
        start = launched(page, form, paper_space(given.data), 0)
        page.locator("#curves").scroll_into_view_if_needed()
        page.wait_for_function(FIRST_POINT, polling=50)
        print(f"The first point of a curve, in view: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
