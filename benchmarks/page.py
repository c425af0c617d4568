"""How promptly the search page shows results, how soon a long one works, and what insight costs."""

import shutil
import sqlite3
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import data_path
from tests.system.server import ENDED, Server

WATCHED, LONG, BUSY = 60, 1000, 150
TOPICS = ("effects", "embeddings", "latency")
WATCH = """() => {
  window.seen = {};
  const note = () => document.querySelectorAll("#graph .explored").forEach(({ dataset }) =>
    requestAnimationFrame(() => (seen[dataset.trial] ??= Date.now())));
  new MutationObserver(note).observe(graph, { subtree: true, attributeFilter: ["class"] });
}"""


def stored(server: Any, query: str, search: int) -> list[Any]:
    with sqlite3.connect(server.home / "state/falcon.sqlite3") as database:
        return database.execute(query, [search]).fetchall()


def delays(server: Any, page: Page, dataset: Any) -> np.ndarray:
    """From a worker storing a warm-up's score to the frame that has it."""
    search = server.launch(dataset, space="default", trials=WATCHED)
    server.api.post(f"/searches/{search}/pause")
    page.goto(f"{server.url}/searches/{search}/")
    page.wait_for_timeout(3000)
    page.evaluate(WATCH)
    resumed = time.time()
    server.api.post(f"/searches/{search}/resume")
    page.get_by_role("link", name="Download the model").wait_for(timeout=0)
    seen = page.evaluate("seen")
    query = """SELECT number, reported FROM searches_run JOIN searches_trial t ON t.id = trial_id
        WHERE search_id = ? AND NOT "full" AND warmup_score IS NOT NULL"""
    ends = {
        str(number): datetime.fromisoformat(end).replace(tzinfo=UTC).timestamp()
        for number, end in stored(server, query, search)
    }
    return np.array([seen[n] / 1000 - end for n, end in ends.items() if end > resumed])


def opening(server: Any, page: Page, search: int) -> float:
    """Until every trial is in the graph, and the leaderboard has answered a click."""
    page.goto("about:blank")
    began = time.monotonic()
    page.goto(f"{server.url}/searches/{search}/", wait_until="commit")
    page.locator(f"#graph [data-trial='{LONG - 1}']").wait_for()
    page.get_by_role("button", name="Trial", exact=True).dispatch_event("click")
    page.locator("#leaders tr:first-child [data-open-trial='0']").wait_for()
    return time.monotonic() - began


def asking(server: Any, dataset: Any, topics: tuple[str, ...]) -> tuple[float, float]:
    """A search's seconds while those topics are asked for, and those spent on its insight."""
    search = server.launch(dataset, space="default", trials=BUSY, past=False)
    while (found := server.api.get(f"/searches/{search}").json())["status"] not in ENDED:
        if found["phase"] != "testing":
            query = "SELECT total(total_seconds) FROM searches_insight WHERE search_id = ?"
            spent = stored(server, query, search)[0][0]
            for topic in topics:
                server.api.get(f"/searches/{search}/insight/{topic}")
        time.sleep(2)
    server.api.delete(f"/searches/{search}")
    return found["seconds"], spent


def main() -> None:
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        server = Server(Path(home)).start()
        try:
            cora = server.upload(data_path("Cora"))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(server.link)
            middle, late, latest = np.quantile(delays(server, page, cora), (0.5, 0.95, 1))
            print(f"a result: {middle:.3f} s, 95% within {late:.3f} s, at most {latest:.3f} s")
            page.goto("about:blank")
            time.sleep(10)  # for the insight that the finished page has asked for
            for topics in ((), TOPICS, TOPICS, ()):
                seconds, spent = asking(server, cora, topics)
                print(f"asking for {len(topics)} topics: {seconds:.1f} s, insight {spent:.2f} s")
            long = server.launch(cora, space="default", trials=LONG, epochs=[4, 4])
            while server.api.get(f"/searches/{long}").json()["status"] not in ENDED:
                time.sleep(2)
            print(f"{LONG} trials:", *(f"{opening(server, page, long):.2f} s" for _ in range(3)))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
