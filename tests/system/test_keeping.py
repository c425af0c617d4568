"""Backups, and what the first version stored."""

import tarfile

import pytest

from tests.system.server import ROOT, Server, command

pytestmark = pytest.mark.slow


def test_a_backup_of_a_busy_server_restores_whole_and_its_search_goes_on(server, nodes, tmp_path):
    done = server.wait(first := server.launch(nodes, trials=2, epochs=[4, 4]))
    busy = server.launch(nodes, trials=10, epochs=[200, 4], strategy="falcon-lp")
    server.wait(busy, lambda found: found["trials"])
    server.command("backup", backup := tmp_path / "backup.tar", check=True)
    server.api.post(f"/searches/{busy}/cancel")
    assert backup.stat().st_mode & 0o077 == 0
    assert "has data already" in server.command("restore", backup).stderr

    other = Server(tmp_path / "home")
    (tmp_path / "cut.tar").write_bytes(backup.read_bytes()[:-20_000])
    assert "no whole backup" in other.command("restore", tmp_path / "cut.tar").stderr
    other.command("restore", backup, check=True)
    other.headers = server.headers
    other.start()
    try:
        restored = other.wait(first)
        assert restored | {"seconds": 0, "training_seconds": 0} == done | {
            "seconds": 0,
            "training_seconds": 0,
        }
        assert other.events(first) == server.events(first)
        path = f"/searches/{first}/model"
        assert other.api.get(path).content == server.api.get(path).content
        assert (other.wait(busy)["status"], len(other.trials(busy))) == ("finished", 10)
        assert other.launch(nodes, trials=1) > busy
    finally:
        other.kill()


def test_the_first_versions_home_opens_and_moves_to_another_server(tmp_path):
    """It holds a finished search, and one whose server was killed after its second trial."""
    with tarfile.open(ROOT / "tests/stored/version-1/home.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    command(tmp_path / "old", "backup", tmp_path / "backup.tar", check=True)
    site = Server(tmp_path / "new")
    site.command("restore", tmp_path / "backup.tar", check=True)
    site.headers = {
        "Authorization": f"Bearer {site.command('create_token', 'admin').stdout.strip()}"
    }
    site.start()
    try:
        finished = site.wait(1)
        assert (finished["trials"], finished["test"]) == (6, pytest.approx(23 / 24))
        assert site.api.get("/searches/1/model").content.startswith(b"PK")
        assert (site.wait(2)["status"], len(site.trials(2))) == ("finished", 6)
        assert '"counts": [[' in site.api.get("/searches/1/report.html").text  # the old model ran
        assert site.api.get("/searches/1/importance").json()
    finally:
        site.kill()
