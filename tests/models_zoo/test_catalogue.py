"""Benchmarks by name, from a server of the test's own."""

import socket
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from zipfile import ZipFile

import pytest

from models_zoo import DataError
from models_zoo.datasets import catalogue, report
from models_zoo.datasets.reading import read_dataset
from tests.samples import write_tu


@pytest.fixture
def published(tmp_path, monkeypatch):
    (folder := tmp_path / "published").mkdir()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("FALCON_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_a_benchmark_is_downloaded_once(published, tmp_path):
    archive = write_tu(published / "ER_MD.zip")
    for _ in range(2):
        folder = catalogue.fetch(catalogue.find("er-md"), tmp_path / "cache")
        assert report(read_dataset(folder))["graphs"] == 60
        archive.unlink(missing_ok=True)


def test_a_benchmark_of_several_files_is_kept_only_whole(published, tmp_path, shared):
    with ZipFile(shared / "node/cora-planetoid.zip") as archive:
        files = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    for name in set(files) - {"ind.cora.graph", ""}:
        (published / name).write_bytes(files[name])
    with pytest.raises(DataError, match="404"):
        catalogue.fetch("Cora", tmp_path / "cache")
    assert not list((tmp_path / "cache").iterdir())
    (published / "ind.cora.graph").write_bytes(files["ind.cora.graph"])
    assert report(read_dataset(catalogue.fetch("Cora", tmp_path / "cache")))["edges"] == 5278


def test_being_offline_is_explained(published, tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("FALCON_DATA_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(DataError, match=r"Reddit could not be downloaded.*offline"):
            catalogue.fetch("Reddit", tmp_path / "cache")
