import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.samples import node_arrays, write_npz
from tests.system.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("home")).start()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def nodes_file(tmp_path_factory):
    """Large enough that a trial can be caught in the act."""
    return write_npz(tmp_path_factory.mktemp("data") / "nodes.npz", **node_arrays(3000))


@pytest.fixture(scope="session")
def nodes(server, nodes_file):
    return server.upload(nodes_file)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    """Signed in. The test fails on any script or console error, or request to another host."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: said.type == "error" and faults.append(said.text))
    own = server.url, "file:"
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
    page.goto(server.link)
    yield page
    page.close()
    # Neither a refusal nor a request that is cut short by leaving its page is a fault.
    harmless = "status of 400|htmx:sendAbort|htmx:afterRequest"
    assert not [fault for fault in faults if not re.search(harmless, str(fault))]
