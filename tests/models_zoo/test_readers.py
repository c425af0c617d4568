import gzip
import io
import os
import pickle
import tarfile
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from models_zoo import DataError
from models_zoo.datasets import report, store
from models_zoo.datasets.reading import read_dataset
from tests.samples import node_arrays, tu_tables, write_npz, write_tu, write_zip


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("node/cora-planetoid.zip", {"nodes": 2708, "edges": 5278, "features": 1433, "classes": 7}),
        ("node/cora.npz", {"nodes": 2708, "edges": 5278, "features": 1433, "classes": 7}),
        ("node/citeseer-planetoid.zip", {"nodes": 3327, "edges": 4552, "examples": 3312}),
        ("node/amazon-computers.npz", {"nodes": 13752, "edges": 245861, "classes": 10}),
        ("node/tolokers.npz", {"nodes": 11758, "edges": 519000, "features": 10}),
        ("graph/NCI109.zip", {"graphs": 4127, "metric": "roc_auc"}),
        ("graph/IMDB-BINARY.zip", {"graphs": 1000, "features": 0}),
        ("graph/ER_MD.zip", {"graphs": 446, "task": "graph-classification"}),
        ("graph/ogbg_molbbbp.zip", {"graphs": 2039, "split_name": "given", "targets": ["p_np"]}),
        ("graph/ogbg_molesol.zip", {"graphs": 1128, "task": "graph-regression", "metric": "rmse"}),
        ("node/cora-linqs.zip", {"nodes": 2708, "edges": 5278, "features": 1433, "classes": 7}),
        ("node/texas-geomgcn.zip", {"nodes": 183, "features": 1703, "classes": 5}),
        ("node/film-geomgcn.zip", {"nodes": 7600, "edges": 26659, "classes": 5}),
        ("node/facebook-pages.zip", {"nodes": 22470, "classes": 4, "targets": ["page_type"]}),
        ("node/wikipedia-chameleon.zip", {"edges": 31371, "task": "node-regression"}),
        ("node/lastfm-asia.zip", {"nodes": 7624, "edges": 27806, "features": 0, "classes": 18}),
        ("node/football.gml", {"nodes": 115, "edges": 613, "classes": 12}),
        ("node/football.graphml", {"nodes": 115, "edges": 613, "classes": 12, "features": 0}),
        ("node/polbooks.gml", {"nodes": 105, "edges": 441, "classes": 3}),
        ("molecules/bbbp.csv", {"examples": 2039, "skipped": 11, "split_name": "scaffold"}),
        ("images/ants-bees.zip", {"examples": 398, "classes": 2, "split_name": "given"}),
        ("images/cifar10-small.zip", {"examples": 2500, "classes": 10, "side": 32}),
    ],
)
def test_public_data_has_its_published_counts(shared, name, expected):
    assert report(read_dataset(shared / name)).items() >= expected.items()


def test_the_three_coras_are_one_graph(shared):
    def essence(name):
        dataset = read_dataset(shared / "node" / name)
        graph, sizes = dataset.inputs, np.bincount(dataset.targets.strata)
        words = (graph.nodes.numbers != 0).sum(axis=1)
        return sorted(zip(graph.links.degrees, words, sizes[dataset.targets.strata], strict=True))

    assert essence("cora-planetoid.zip") == essence("cora-linqs.zip") == essence("cora.npz")


def test_an_edge_counts_once_however_it_is_listed(tmp_path):
    edges = np.array([[0, 1], [1, 0], [0, 1], [2, 1], [3, 3]])
    links = read_dataset(write_npz(tmp_path / "g.npz", edges=edges)).inputs.links
    assert links.degrees[:4].tolist() == [1, 2, 1, 0]
    assert links.indices.tolist() == [1, 0, 2, 1]


def test_litter_and_packing_change_nothing(tmp_path):
    clean = write_tu(tmp_path / "clean.zip", folder="")
    messy = write_tu(tmp_path / "messy.zip", folder="download//RINGS/")
    with ZipFile(messy, "a") as archive:
        archive.writestr("__MACOSX/RINGS/._RINGS_A.txt", b"\0\5")
        archive.writestr("download/RINGS/RINGS_A.txt~", "old")
    ZipFile(clean).extractall(tmp_path / "folder")
    for file in (tmp_path / "folder").iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    with tarfile.open(tmp_path / "packed.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "folder", "RINGS")
    for path in (messy, tmp_path / "folder", tmp_path / "packed.tar.gz"):
        assert report(read_dataset(path)) == report(read_dataset(clean))


@pytest.mark.parametrize("labels", [("-1", "1"), ("2", "10"), ("False", "True"), ("path", "ring")])
def test_labels_keep_their_spelling(tmp_path, labels):
    dataset = read_dataset(write_tu(tmp_path / "g.zip", tu_tables(labels=labels)))
    assert dataset.targets.classes == list(labels)


def test_one_attribute_column_is_one_feature(tmp_path):
    sizes = [0.5] * len(tu_tables()["node_labels"])
    path = write_tu(tmp_path / "g.zip", node_labels=None, node_attributes=sizes)
    assert report(read_dataset(path))["features"] == 1


def test_stored_data_comes_back_whole(tmp_path):
    dataset = read_dataset(write_tu(tmp_path / "g.zip"))
    store.save(dataset, tmp_path / "arrays")
    loaded = store.load(tmp_path / "arrays")
    assert report(replace(loaded, findings=dataset.findings)) == report(dataset)
    assert (loaded.split == dataset.split).all()
    assert (loaded.inputs.links.indices == dataset.inputs.links.indices).all()


def with_nan():
    features = node_arrays()["node_features"]
    features[5, 2] = np.nan
    return features


RESTARTING = {
    "A": ["1, 2", "2, 1"] * 3,
    "graph_indicator": [1, 1, 2, 2, 3, 3],
    "graph_labels": [0, 1, 0],
}


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("g.zip", lambda p: None, "no file"),
        ("g.zip", lambda p: p.touch(), "empty"),
        ("g.zip", lambda p: p.write_bytes(write_tu(p).read_bytes()[:900]), "damaged"),
        ("g.pdf", lambda p: p.write_text("%PDF"), "No known format"),
        ("g.pt", lambda p: p.write_bytes(pickle.dumps([1])), "can run code"),
        ("g.zip", lambda p: write_tu(p, folder="../"), "leads outside"),
        ("g.zip", lambda p: write_tu(p, graph_indicator=None), "graph_indicator"),
        ("g.zip", lambda p: write_tu(p, RESTARTING), "line 3: the node ids restart"),
        ("g.zip", lambda p: write_tu(p, node_labels=[1, 2]), "2 lines"),
        ("g.zip", lambda p: write_tu(p, graph_labels=[1] * 60), "only one class"),
        ("g.npz", lambda p: write_npz(p, node_features=with_nan()), "column 3"),
        ("g.npz", lambda p: write_npz(p, edges=np.array([[0, 1], [2, 3], [4, 999]])), "999"),
        ("g.npz", lambda p: write_npz(p, edges=None), "no edges"),
        ("g.npz", lambda p: write_npz(p, node_labels=None), "no labels"),
    ],
)
def test_bad_files_are_refused_with_their_cause(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(DataError, match=cause):
        read_dataset(tmp_path / name)


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_pickled_code_is_never_run(tmp_path):
    payload = MakesFolder(tmp_path / "ran")
    parts = ("allx", "ally", "tx", "ty", "graph", "test.index")
    planetoid = write_zip(tmp_path / "p.zip", {f"ind.x.{p}": pickle.dumps(payload) for p in parts})
    objects = write_npz(tmp_path / "o.npz", node_labels=np.array([payload]))
    for path in (planetoid, objects):
        with pytest.raises(DataError, match="run code"):
            read_dataset(path)
    assert not (tmp_path / "ran").exists()


def test_links_in_an_archive_are_refused(tmp_path):
    link = tarfile.TarInfo("RINGS_A.txt")
    link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
    with tarfile.open(tmp_path / "g.tar", "w") as archive:
        archive.addfile(link, io.BytesIO())
    with pytest.raises(DataError, match="link"):
        read_dataset(tmp_path / "g.tar")


def test_a_compressed_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("models_zoo.datasets.archive.FREE_UNPACKED", 2**20)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(bytes(2**24)))
    with pytest.raises(DataError, match="unpacks to more"):
        read_dataset(tmp_path / "t.csv.gz")


def test_an_archive_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("models_zoo.datasets.archive.MAX_MEMBERS", 3)
    with pytest.raises(DataError, match="more than 3 files"):
        read_dataset(write_tu(tmp_path / "g.zip"))


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("models_zoo.datasets.archive.FREE_UNPACKED", 2**20)
    with ZipFile(tmp_path / "g.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("RINGS_A.txt", bytes(2**23))
    with pytest.raises(DataError, match="unpacks to more"):
        read_dataset(tmp_path / "g.zip")
