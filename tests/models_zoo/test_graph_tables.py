"""Tables of nodes and edges, and the roles of their columns."""

import json

import numpy as np
import pandas as pd
import pytest

from models_zoo import DataError
from models_zoo.datasets import DataOptions, report
from models_zoo.datasets.reading import read_dataset
from models_zoo.errors import NeedsInput
from tests.samples import graph_tables, node_tables, write_tables, write_zip

NODES, EDGES = node_tables()


@pytest.fixture
def read(tmp_path):
    def read(nodes=NODES, edges=EDGES, target=("team",), more=None, **options):
        path = write_tables(tmp_path / "t.zip", nodes=nodes, edges=edges, **more or {})
        return read_dataset(path, DataOptions(target=list(target), **options))

    return read


def pairs(dataset):
    links = dataset.inputs.links
    ends = (
        dataset.ids[np.repeat(range(len(dataset.ids)), links.degrees)],
        dataset.ids[links.indices],
    )
    return set(zip(*ends, strict=True))


def features(dataset):
    return [column.name for column in dataset.schema.features]


def warned(dataset, words):
    return any(words in warning for warning in report(dataset)["warnings"])


def test_ids_are_kept_as_typed_and_columns_become_features(read):
    dataset, listed = read(), set(zip(EDGES["source"], EDGES["target"], strict=True))
    assert dataset.ids.tolist() == NODES["id"].tolist()
    assert pairs(dataset) == listed | {(b, a) for a, b in listed}
    assert features(dataset) == ["age", "city", "pay", "weight"]
    assert report(dataset).items() >= {"features": 5, "edge_features": 1, "classes": 3}.items()


@pytest.mark.parametrize(
    "names",
    [["from", "to", "w"], ["id_1", "id_2", "w"], ["Src ID", "Dst ID", "w"], ["x", "y", "w"]],
)
def test_the_ends_of_edges_go_by_many_names(read, names):
    assert pairs(read(edges=EDGES.set_axis(names, axis=1))) == pairs(read())


def test_an_edge_list_needs_no_header(read):
    named = NODES.assign(id="n" + NODES["id"]), "n" + EDGES[["source", "target"]]
    for nodes, edges in ((NODES, EDGES[["source", "target"]]), named):
        bare = "# a comment\n" + edges.to_csv(sep=" ", header=False, index=False)
        assert pairs(read(nodes, bare)) == pairs(read(nodes, edges))


def test_sheets_of_one_workbook(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        EDGES.to_excel(book, sheet_name="Sheet1", index=False)
        NODES.to_excel(book, sheet_name="Sheet2", index=False)
    assert pairs(read_dataset(tmp_path / "t.xlsx", DataOptions(target=["TEAM"]))) == pairs(read())


def test_edges_are_joined_on_the_column_that_holds_their_ids(read):
    nodes = NODES.rename(columns={"id": "new_id"}).assign(id=range(5000, 5150))
    assert pairs(read(nodes)) == pairs(read())
    assert features(read(nodes)) == features(read())
    assert read(nodes, id="id").ids[0] == "5000"


def test_twitch_is_joined_on_new_id(shared):
    path = shared / "node/twitch-ptbr.zip"
    dataset = read_dataset(path, DataOptions(target=["mature"]))
    assert (report(dataset)["edges"], dataset.ids[0]) == (31299, "1706")
    assert features(dataset) == ["days", "views", "partner", "features"]


def test_what_is_unclear_is_asked(read):
    with pytest.raises(NeedsInput, match="'age', 'city', 'team', 'pay'") as asked:
        read(target=[])
    assert asked.value.question["preview"]["rows"][1][0] == "0007"
    twice = NODES.assign(other_id=NODES["id"][::-1].to_numpy())
    with pytest.raises(NeedsInput, match="'id', 'other_id'"):
        read(twice)
    assert read(twice, id="other_id").ids[0] == NODES["id"].iloc[-1]
    with pytest.raises(NeedsInput, match="no column 'teem'"):
        read(target=["teem"])


def test_unknown_ids_are_named(read):
    stray = pd.concat([EDGES, pd.DataFrame({"source": ["0007"], "target": ["ghost"]})])
    assert warned(read(edges=stray), "ghost")
    assert pairs(read(edges=stray)) == pairs(read())
    with pytest.raises(DataError, match="'7' looks like the node '0007'"):
        read(edges=EDGES.replace("0007", "7"))
    with pytest.raises(DataError, match=r"row 3, column 'id'.*already in row 2"):
        read(NODES.replace("0007", "0000"))


def test_a_table_of_labels_may_leave_nodes_out(read):
    found = report(read(NODES[["id", "team"]][:60]))
    assert (found["nodes"], found["examples"], found["unlabelled"]) == (150, 60, 90)


def test_features_and_labels_may_come_in_separate_files(read, tmp_path):
    lists = {name: [n % 5, 7][: 1 + n % 2] for n, name in enumerate(NODES["id"])}
    files = {
        "x/features.csv": NODES[["id", "age"]][::-1].to_csv(index=False),
        "x/labels.csv": NODES[["id", "team"]].to_csv(index=False),
        "x/links.csv": EDGES.to_csv(index=False),
        "x/words.json": json.dumps(lists),
        "x/README.txt": "About, this\ndata",
    }
    dataset = read_dataset(write_zip(tmp_path / "t.zip", files), DataOptions(target=["team"]))
    rows = NODES.set_index("id").loc[dataset.ids]
    np.testing.assert_allclose(dataset.inputs.nodes.numbers[:, 0], rows["age"])
    assert [dataset.targets.classes[n] for n in dataset.targets.strata] == rows["team"].tolist()
    assert np.diff(dataset.inputs.nodes.tags.indptr).tolist() == [len(lists[n]) for n in rows.index]


def test_missing_and_infinite_features_are_named(read):
    nodes = NODES.copy()
    nodes.loc[3, "age"], nodes.loc[4, "pay"] = np.nan, np.inf
    assert warned(read(nodes), "'age', 'pay'")


def test_a_column_that_gives_the_target_away_is_a_feature_only_if_chosen(read):
    nodes = NODES.assign(code=NODES["team"].map({"red": 1.5, "green": 2.5, "blue": 0.5}))
    assert "code" not in features(read(nodes))
    chosen = read(nodes, feature=["code", "age"])
    assert features(chosen) == ["code", "age"]
    assert report(chosen)["leaks"] == [{"column": "code", "strength": 1.0, "used": True}]
    assert not report(read())["leaks"]


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        ([-1, 1], {}, ["-1", "1"]),
        ([True, False], {}, ["False", "True"]),
        (["yes", "Yes", "yes", "no", "NA"], {}, ["no", "yes"]),
        (["active", "inactive"], {}, ["inactive", "active"]),
        (["EU", "NA"], {}, ["EU", "NA"]),
        ([10, 2, 1], {}, ["1", "2", "10"]),
        (range(25), {}, list(map(str, range(25)))),
        (range(18, 93), {}, []),
        ([0.5, 1.5, 2.5], {}, []),
        ([1, 2, 3], {"task": "regression"}, []),
        ([1, 2, 3], {"metric": "mae"}, []),
    ],
)
def test_the_target_decides_the_task(read, labels, options, classes):
    shuffled = np.random.default_rng(0).permutation(np.resize(list(labels), len(NODES)))
    assert read(NODES.assign(team=shuffled), **options).targets.classes == classes


def test_a_column_of_lists_is_several_targets(read):
    lists = np.resize(np.array(['["a", "b"]', '["b"]', "[]", "", '["a"]'], object), len(NODES))
    targets = read(NODES.assign(team=lists)).targets
    assert targets.names == ["a", "b"]
    np.testing.assert_array_equal(targets.values[:4], [[1, 1], [0, 1], [0, 0], [np.nan] * 2])


def test_many_graphs_in_one_pair_of_tables(read):
    nodes, edges = graph_tables()
    together = read(nodes.sample(frac=1, random_state=0), edges, target=[])
    graphs = nodes.drop_duplicates("graph_id")[["graph_id", "shape"]]
    apart = read(nodes.drop(columns="shape"), edges, target=[], more={"labels": graphs})
    for dataset in (together, apart):
        expected = {"task": "graph-classification", "graphs": 90, "edges": len(edges)}
        assert report(dataset).items() >= expected.items()
        assert features(dataset) == ["kind"]
        starts = dataset.inputs.starts
        is_ring = np.diff(dataset.inputs.links.indptr[starts]) == 2 * np.diff(starts)
        assert (is_ring == dataset.targets.strata).all()
    assert apart.ids[:2].tolist() == ["g0", "g1"]


def test_a_target_that_varies_within_graphs_is_the_nodes(read):
    dataset = read(*graph_tables(), target=["kind"])
    assert (dataset.task, dataset.ids[1]) == ("node-classification", "g0/1")


def test_nodes_edges_and_graphs_may_each_have_a_column_of_one_name(read):
    nodes, edges = graph_tables()
    graphs = nodes.drop_duplicates("graph_id")[["graph_id", "shape"]].set_axis(
        ["id", "kind"], axis=1
    )
    edges["kind"] = edges.index % 3
    dataset = read(nodes.drop(columns="shape"), edges, ["kind"], more={"answers": graphs})
    assert dataset.targets.classes == ["path", "ring"]
    assert [column.owner for column in dataset.schema.features] == ["node", "edge"]


def test_one_node_listed_twice_among_thousands_is_only_named(read):
    nodes, edges = node_tables(2000)
    dataset = read(pd.concat([nodes, nodes[5:6].assign(age=99)]), edges)
    assert warned(dataset, "'0035' is already in row 7")
    assert dataset.inputs.nodes.numbers[5, 0] == pytest.approx(nodes["age"][5])


@pytest.mark.parametrize("header", [False, ["p", "q"]])
def test_an_edge_from_node1_to_node2_is_no_header(read, header):
    nodes = NODES.assign(id=[f"node{number}" for number in range(1, 151)])
    chain = pd.DataFrame({"source": nodes["id"][:-1].tolist(), "target": nodes["id"][1:].tolist()})
    assert report(read(nodes, chain.to_csv(header=header, index=False)))["edges"] == 149
