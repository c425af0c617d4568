import numpy as np
import pytest

from models_zoo import DataError
from models_zoo.datasets import DataOptions, report
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import PARTS, TEST, TRAIN, UNUSED
from tests.samples import write_npz, write_tu

NAMES = (["train"] * 6 + ["valid"] * 2 + ["test"] * 2) * 6
ROWS = "".join(f"{position},{name}\n" for position, name in enumerate(NAMES))


def split_by(tmp_path, content):
    file = tmp_path / "split.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_dataset(write_tu(tmp_path / "g.zip"), split_path=file).split


def test_a_random_split_is_stratified_and_seeded(tmp_path):
    path = write_npz(tmp_path / "g.npz", node_labels=np.repeat([0, 1, 2], 40))
    first, again, other = (read_dataset(path, DataOptions(split_seed=s)) for s in (0, 0, 1))
    assert report(first)["class_counts"][2] == {"label": "2", "train": 28, "valid": 4, "test": 8}
    assert (first.split == again.split).all()
    assert (first.split != other.split).any()


def test_graphs_are_split_80_10_10(tmp_path):
    found = report(read_dataset(write_tu(tmp_path / "g.zip")))
    assert found["split"] == {"train": 48, "valid": 6, "test": 6}


def test_a_class_of_one_trains_and_unlabelled_nodes_are_left_out(tmp_path):
    labels = np.array([2, np.nan, *[0, 1] * 59])
    dataset = read_dataset(write_npz(tmp_path / "g.npz", node_labels=labels))
    assert dataset.split[:2].tolist() == [TRAIN, UNUSED]
    assert any("too small" in warning for warning in report(dataset)["warnings"])


def test_planetoid_has_its_own_split(shared):
    dataset = read_dataset(shared / "node/cora-planetoid.zip", DataOptions(split="given"))
    assert report(dataset)["split"] == {"train": 140, "valid": 500, "test": 1000}


@pytest.mark.parametrize(
    "content",
    [
        "position,split\n" + ROWS,
        "id,split\n" + "".join(f"{n + 1},{name}\n" for n, name in enumerate(NAMES)),
        "\ufeffMy split\n\nPosition;Split\r\n" + ROWS.replace(",", ";").upper() + ";\n",
        ("position\tsplit\n" + ROWS.replace(",", "\t").replace("valid", "val")).encode("utf-16"),
    ],
    ids=["positions", "ids", "spreadsheet", "utf-16"],
)
def test_a_split_file_is_followed_however_it_was_saved(tmp_path, content):
    assert split_by(tmp_path, content).tolist() == [PARTS[name] for name in NAMES]


def test_of_two_parts_the_second_is_the_test_part(tmp_path):
    split = split_by(tmp_path, "position,split\n" + ROWS.replace("test", "train"))
    assert ((split == TEST) == (np.array(NAMES) == "valid")).all()
    assert set(split) == set(PARTS.values())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ROWS, "header"),
        ("position,split\n60,train\n", "line 2: the data has no position '60'"),
        ("position,split\n0,dev\n", "'dev' is not train"),
        ("position,split\n0,train\n0,test\n", "another part"),
        ("position,split\n0,train\n1,train\n2,valid\n4,test\n5,test\n", "only one class.*random"),
    ],
)
def test_a_bad_split_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(DataError, match=cause):
        split_by(tmp_path, content)
