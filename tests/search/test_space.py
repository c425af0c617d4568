import math
from collections import Counter

import numpy as np
import pytest

from search import Space, SpaceError

POOLED = {
    "dimensions": {
        "layers": {"ordered": [2, 4]},
        "pooling": {"choice": ["none", "topk"]},
        "loop": {"ordered": [2, 4], "when": {"pooling": ["topk"]}},
    },
    "rules": [{"left": "loop", "op": "<=", "right": "layers"}],
}


def test_size_counts_conditions_and_rules():
    assert Space.from_dict(POOLED).size == 5


def test_a_document_survives_a_round_trip():
    assert Space.from_dict(POOLED).to_dict() == POOLED


def test_sampling_is_uniform_over_valid_designs():
    space, rng = Space.from_dict(POOLED), np.random.default_rng(0)
    counts = Counter(tuple(space.sample(rng).items()) for _ in range(2000))
    assert len(counts) == 5
    assert all(330 < count < 470 for count in counts.values())


def test_a_vast_space_is_counted_without_being_listed():
    dimensions = {f"d{n}": {"ordered": list(range(10))} for n in range(30)}
    rules = [{"left": f"d{n}", "op": "<=", "right": f"d{n + 1}"} for n in range(29)]
    assert Space.from_dict({"dimensions": dimensions}).size == 10**30
    assert Space.from_dict({"dimensions": dimensions, "rules": rules}).size == math.comb(39, 9)


def with_rule(left, op, right):
    return POOLED | {"rules": [{"left": left, "op": op, "right": right}]}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "mapping"),
        ({"dimensions": {}}, "empty"),
        ({"dimension": {}}, "not 'dimension'"),
        ({"dimensions": {"a": {"choice": []}}}, "at least one value"),
        ({"dimensions": {"a": {"choice": [1, 1]}}}, "twice"),
        ({"dimensions": {"a": [1, 2]}}, "exactly one of"),
        ({"dimensions": {"a": {"range": [2, 1]}}}, "lower first"),
        ({"dimensions": {"a": {"range": [0, 1], "log": True}}}, "above zero"),
        ({"dimensions": {"a": {"choice": [1], "when": {"b": [1]}}}}, "not in the space"),
        ({"dimensions": {"a": {"choice": [1], "when": {"a": [1]}}}}, "circle"),
        (with_rule("layers", ">", 9), "no design satisfies"),
        (with_rule("depth", ">", 1), "not a dimension"),
        (with_rule("layers", "in", 2), "op must be"),
        (with_rule("pooling", "<", "topk"), "only numbers"),
    ],
)
def test_an_invalid_space_is_explained(document, cause):
    with pytest.raises(SpaceError, match=cause):
        Space.from_dict(document)
