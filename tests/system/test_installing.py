"""The product outside its checkout."""

import subprocess
import sys
import sysconfig
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement

from tests.system.server import ROOT, Server

pytestmark = [pytest.mark.slow, pytest.mark.embedded]
PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--quiet", "--no-deps", "--no-build-isolation"]


def needed(package, extras=("",), seen=None):
    """All that a distribution declares, and all that those do."""
    seen = {} if seen is None else seen
    for each in map(Requirement, package.requires or []):
        applies = not each.marker or any(each.marker.evaluate({"extra": e}) for e in extras)
        if applies and (key := (each.name, *each.extras)) not in seen:
            seen[key] = distribution(each.name)
            needed(seen[key], ("", *each.extras), seen)
    return seen.values()


def installed(source, folder):
    """In a new environment, with links to its declared dependencies alone, to save a download."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source], check=True)
    line = [*PIP, "--python", folder / "bin/python", "install", *OFFLINE, *folder.glob("*.whl")]
    subprocess.run(line, check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for package in needed(PathDistribution(next(packages.glob("falcon_automl-*")))):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))
    return folder / "bin/falcon-automl"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_server_has_its_pages_and_priors_and_searches(source, tmp_path, nodes_file):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    program = installed(ROOT if source == "wheel" else f"git+{ROOT.as_uri()}", tmp_path / "venv")
    site = Server(tmp_path / "home", program=[program], LOKY_MAX_CPU_COUNT="1", PYTHONPATH="")
    site.start()
    try:
        search = site.launch(site.upload(nodes_file), space="default", trials=1, epochs=[4, 4])
        found = site.wait(search)
        assert (found["status"], "prior on PubMed" in found["past"]) == ("finished", True)
        with httpx.Client(base_url=site.url, trust_env=False) as browser:
            browser.get(site.link)
            assert "The design graph" in browser.get(f"/searches/{search}/").text
            for name in ("falcon/search/graph.js", "plotly/plotly.min.js", "falcon/app.css"):
                assert browser.get(f"/static/{name}").is_success
    finally:
        site.kill()
