import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

from tests import lab
from tests.system.server import ROOT, Server, command, end, environment, wait_for


def composed(port):
    """As Docker Compose has checked the file and filled it in."""
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    line = [*program, "--file", ROOT / "docker/compose.yaml", "--profile", "gpu", "config"]
    given = {"PATH": os.environ["PATH"], "POSTGRES_PASSWORD": "secret", "FALCON_PORT": str(port)}
    done = subprocess.run(line, env=given, capture_output=True, check=True)
    return YAML(typ="safe").load(done.stdout)["services"]


@lab.only
def test_the_compose_files_own_commands_run_a_search(tmp_path, nodes_file):
    services, real = composed(port := lab.free_port()), lab.shared().environment(s3=False)
    assert all("healthcheck" in service for service in services.values())
    assert "\nUSER 1000\n" in (ROOT / "docker/Dockerfile").read_text()
    # Only where things are differs from the containers.
    settings = services["web"]["environment"] | real | {"FALCON_STORAGE": str(tmp_path / "files")}
    settings |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    settings |= {"PGPORT": str(lab.shared().postgres.port), "NO_PROXY": "127.0.0.1"}

    def is_healthy(name, *where):
        line = [*services[name]["healthcheck"]["test"][1:]]
        env = environment(tmp_path / name, **settings)
        return not subprocess.run([line[0], *where, *line[1:]], env=env, **lab.QUIET).returncode

    assert is_healthy("postgres")
    assert is_healthy("redis", "-p", str(lab.shared().redis.port))
    site = Server(tmp_path / "web", **settings).start(line=services["web"]["command"])
    try:
        assert site.port == port
        wait_for(lambda: is_healthy("web"))
        assert not is_healthy("cpu-worker")
        for name in ("cpu-worker", "gpu-worker"):  # without a card, the second takes the CPU
            env = environment(tmp_path / name, **settings, LOKY_MAX_CPU_COUNT="1")
            site.workers.append(psutil.Popen(services[name]["command"], env=env, cwd=tmp_path))
        site.await_workers(2)
        assert is_healthy("cpu-worker")
        dataset = site.upload(nodes_file)
        search = site.launch(dataset, trials=12)
        assert site.wait(search)["status"] == "finished"
        caches = [
            list((tmp_path / name).glob("cache/*.npz")) for name in ("cpu-worker", "gpu-worker")
        ]
        assert len(caches[0]) == len(caches[1]) == 1  # both have trained, each from its own copy
        site.api.delete(f"/searches/{search}")
        site.api.delete(f"/datasets/{dataset['id']}")
        wait_for(lambda: not site.stored() and not list(tmp_path.glob("*/cache/*.npz")))
    finally:
        site.kill()


@pytest.fixture
def proxy(tmp_path):
    """nginx, on the configuration that we ship. Gives its port, and the one behind it."""
    outer, inner = lab.free_port(), lab.free_port()
    line = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    line += ["-keyout", tmp_path / "key.pem", "-out", tmp_path / "certificate.pem"]
    subprocess.run(line, check=True, **lab.QUIET)
    block = (ROOT / "docker/nginx.conf").read_text().replace("/etc/ssl/falcon", str(tmp_path))
    block = block.replace("443", f"127.0.0.1:{outer}", 1).replace(":8000", f":{inner}")
    folders = "".join(
        f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    http = f"http {{ access_log off; {folders}\n{block} }}"
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} " + http
    )
    nginx = psutil.Popen([lab.program("nginx"), "-p", tmp_path, "-e", "log", "-c", "nginx.conf"])
    yield outer, inner
    end(nginx)


@lab.only
def test_behind_tls_a_guest_is_invited_and_shares_a_live_search(proxy, browser, tmp_path):
    url = f"https://localhost:{proxy[0]}"
    site = Server(tmp_path / "home", FALCON_URL=url)
    checked = site.command("check", "--deploy", "--fail-level=WARNING")
    assert "no issues (0 silenced)" in checked.stdout, checked.stderr
    site.port = proxy[1]
    site.start()
    admin, guest, stranger = (browser.new_page(ignore_https_errors=True) for _ in range(3))
    try:
        plain = httpx.get(f"{site.url}/sign-in/", trust_env=False)
        assert plain.headers["location"] == f"{url}/sign-in/"
        admin.goto(site.link)
        admin.get_by_role("link", name="People").click()
        admin.get_by_label("Their user name").fill("guest")
        admin.get_by_role("button", name="Invite").click()
        guest.goto(admin.locator("#invitation").inner_text())
        for field in guest.locator("[type=password]").all():
            field.fill("a long and odd phrase")
        guest.get_by_role("button", name="Set the password").click()
        guest.get_by_role("button", name="Run the demo").click()
        guest.get_by_text("More", exact=True).click()
        guest.get_by_role("button", name="Share a read-only link").click()
        stranger.goto(url + guest.locator("#shared").get_attribute("href"))
        for page in (guest, stranger):
            expect(page.locator("#graph .explored")).to_have_count(20)
            expect(page.locator("#status")).to_have_text("finished")
        expect(stranger.locator(".matrix")).to_be_visible()
        assert all(cookie["secure"] for cookie in guest.context.cookies())
    finally:
        for page in (admin, guest, stranger):
            page.close()
        site.kill()


@pytest.mark.embedded
@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("DATABASE_URL", "mysql://u:secret@127.0.0.1/db", "must begin with postgres"),
        ("DATABASE_URL", f"postgres://u:secret@127.0.0.1:{lab.free_port()}/db", "cannot be used"),
        ("FALCON_QUOTA_GB", "lots", "must be a number"),
    ],
    ids=["scheme", "unreachable", "quota"],
)
def test_a_bad_setting_gets_one_message_without_its_password(tmp_path, name, value, cause):
    done = command(tmp_path, "create_token", "admin", settings={name: value})
    assert done.returncode
    assert cause in done.stderr
    assert "secret" not in done.stderr
    assert "Traceback" not in done.stderr
