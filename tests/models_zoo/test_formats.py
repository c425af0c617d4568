"""Formats other than tables, in files made for the test."""

import gzip
import pickle
import tarfile

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import coo_array, save_npz

from models_zoo import DataError
from models_zoo.datasets import DataOptions, report
from models_zoo.datasets.reading import read_dataset
from tests.samples import node_arrays, tu_tables, write_tu, write_zip

WRITERS = {"gml": nx.write_gml, "graphml": nx.write_graphml, "gexf": nx.write_gexf}


def lines(rows):
    return "".join(",".join(map(str, np.atleast_1d(row))) + "\n" for row in rows)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_graph_file_with_repeated_edges(tmp_path, suffix):
    graph = nx.MultiDiGraph(nx.karate_club_graph())
    graph.add_edge(0, 1, weight=9)
    nx.set_node_attributes(graph, {n: n % 4 + 0.5 for n in graph}, "mass")
    WRITERS[suffix](graph, path := tmp_path / f"g.{suffix}")
    path.write_text(path.read_text().replace("multigraph 1", ""))
    dataset = read_dataset(path, DataOptions(target=["club"]))
    assert report(dataset).items() >= {"nodes": 34, "edges": 78, "edge_features": 1}.items()
    assert [column.name for column in dataset.schema.features] == ["mass", "weight"]
    assert dataset.targets.classes == ["Mr. Hi", "Officer"]
    assert dataset.ids.tolist() == list(map(str, graph))


def test_gml_as_other_programs_write_it(tmp_path):
    node = 'node [ id {} label "Zoë [x] #1" graphics [ x 1.0 ] value "{}" ]'
    nodes = "".join(node.format(n, "A&amp;B" if n % 2 else "C") for n in range(30))
    edges = "edge [source 0 target 1] edge [source 1 target 0]"
    text = f'# comment\nCreator "me"\ngraph [ {nodes} {edges}]'
    (path := tmp_path / "g.gml").write_text(text)
    dataset = read_dataset(path)
    assert (dataset.targets.classes, report(dataset)["edges"]) == (["A&B", "C"], 1)
    path.write_text(text[:-30])
    with pytest.raises(DataError, match="cut short"):
        read_dataset(path)


def test_a_file_for_each_graph(tmp_path):
    for number in range(40):
        graph = (nx.cycle_graph if number % 2 else nx.path_graph)(3 + number)
        graph.graph["kind"] = "ring" if number % 2 else "path"
        nx.write_graphml(graph, tmp_path / f"g{number:02}.graphml")
    dataset = read_dataset(tmp_path)
    assert (dataset.task, dataset.ids[1]) == ("graph-classification", "g01")
    assert np.diff(dataset.inputs.starts).tolist() == list(range(3, 43))


def test_xml_entities_fetch_nothing(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE g [<!ENTITY x SYSTEM "file://{tmp_path}/secret">]>'
    body = '<graphml><graph><node id="a"><data key="k">&x;</data></node></graph></graphml>'
    (tmp_path / "g.graphml").write_text(doctype + body)
    with pytest.raises(DataError, match="not well-formed"):
        read_dataset(tmp_path / "g.graphml")


def test_linqs_with_a_citation_of_an_unknown_paper(tmp_path):
    content = "".join(f"p{n}\t{n % 2}\t1\t0\t{'AB'[n % 2]}\n" for n in range(30))
    files = {"x/x.content": content, "x/x.cites": "p0\tp1\np1\tgone\np2 p3\n".replace(" ", "\t")}
    found = report(read_dataset(write_zip(tmp_path / "x.zip", files)))
    assert found.items() >= {"nodes": 30, "edges": 2, "features": 3, "classes": 2}.items()
    assert "gone" in found["warnings"][0]


def test_linqs_tagged_files(tmp_path):
    papers = "NODE\tpaper\ncat=1,2:label\tnumeric:w-x:0.0\tnumeric:w-y:0.0\tstring:summary\n"
    papers += "".join(f"{n}\tlabel={1 + n % 2}\tw-y=0.{n}\tsummary=w-y\n" for n in range(10, 40))
    cites = "DIRECTED\tcites\nNO_FEATURES\n5\tpaper:10\t|\tpaper:12\n"
    files = {"P.NODE.paper.tab": papers, "P.DIRECTED.cites.tab": cites}
    graph = read_dataset(write_zip(tmp_path / "x.zip", files)).inputs
    assert graph.links.indices.tolist() == [2, 0]
    np.testing.assert_allclose(graph.nodes.numbers[1], [0, 0.11])


def test_ogb_nodes_with_their_split_and_years(tmp_path):
    arrays = node_arrays()
    tables = {
        "raw/edge": arrays["edges"],
        "raw/node-feat": arrays["node_features"],
        "raw/node-label": arrays["node_labels"],
        "raw/node_year": 2020 - np.arange(120) // 12,
        "raw/num-node-list": [120],
        "raw/num-edge-list": [360],
        "split/time/train": range(60),
        "split/time/valid": range(60, 90),
        "split/time/test": range(90, 120),
    }
    files = {f"a/{n}.csv.gz": gzip.compress(lines(rows).encode()) for n, rows in tables.items()}
    path = write_zip(tmp_path / "a.zip", files)
    expected = {"features": 8, "split": {"train": 60, "valid": 30, "test": 30}}
    assert report(read_dataset(path)).items() >= expected.items()
    assert read_dataset(path, DataOptions(split="time:node_year")).part(2).tolist() == [*range(24)]


def test_reddits_pair_of_npz_files(tmp_path):
    arrays, types = node_arrays(), 1 + np.arange(120) // 40
    named = {"feature": arrays["node_features"], "label": arrays["node_labels"]}
    np.savez(tmp_path / "reddit_data.npz", node_types=types, **named)
    save_npz(tmp_path / "reddit_graph.npz", coo_array((np.ones(2), ([0, 5], [1, 6])), (120, 120)))
    dataset = read_dataset(tmp_path, DataOptions(split="given"))
    assert dataset.inputs.links.indices.tolist() == [1, 0, 6, 5]
    assert (dataset.split == types - 1).all()


def test_tu_graph_attributes_are_a_regression(tmp_path):
    sizes = np.bincount(tu_tables()["graph_indicator"])[1:] / 2 + 0.1
    dataset = read_dataset(write_tu(tmp_path / "g.zip", graph_labels=None, graph_attributes=sizes))
    assert dataset.task == "graph-regression"
    np.testing.assert_allclose(dataset.targets.values[:, 0], sizes)


@pytest.mark.parametrize("suffix", ["", ".bin"])
def test_cifars_own_batches(tmp_path, suffix):
    pixels = np.random.default_rng(0).integers(256, size=(60, 3, 32, 32), dtype=np.uint8)
    labels, folder = np.arange(60) % 2, tmp_path / "cifar"
    folder.mkdir()
    for number, name in enumerate(["data_batch_1", "data_batch_2", "test_batch"]):
        rows = slice(20 * number, 20 * number + 20)
        batch = {b"data": pixels[rows].reshape(20, -1), b"labels": labels[rows].tolist()}
        binary = np.column_stack([labels[rows], batch[b"data"]]).astype(np.uint8).tobytes()
        (folder / f"{name}{suffix}").write_bytes(binary if suffix else pickle.dumps(batch, 2))
    meta = b"cat\ndog\n\n" if suffix else pickle.dumps({b"label_names": [b"cat", b"dog"]}, 2)
    (folder / f"batches.meta{suffix and '.txt'}").write_bytes(meta)
    with tarfile.open(tmp_path / "c.tar.gz", "w:gz") as archive:
        archive.add(folder, "cifar")
    dataset = read_dataset(tmp_path / "c.tar.gz")
    assert (dataset.inputs.pixels == pixels.transpose(0, 2, 3, 1)).all()
    assert dataset.targets.classes == ["cat", "dog"]
    assert dataset.part(2).tolist() == list(range(40, 60))
