from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from models_zoo.spaces import space_for
from search import Space, SpaceError
from search.constraints import OPERATORS
from search.graph import DesignGraph


def whole_graph(space):
    rng = np.random.default_rng(0)
    return DesignGraph(space).around(space.encode([space.sample(rng)]), 24, 10**18, rng)


@pytest.mark.parametrize(
    ("preset", "designs", "edges"), [("paper-node", 5832, 36450), ("paper-graph", 58320, 491346)]
)
def test_the_papers_graphs_have_their_counts(preset, designs, edges):
    space = space_for("graph", preset)
    graph = whole_graph(space)
    assert space.size == len(graph.codes) == designs
    assert len(graph.sources) == 2 * edges


def test_the_reddit_space_has_its_count():
    assert space_for("node", "paper-reddit").size == 11664


def test_the_node_graph_has_diameter_13():
    graph = whole_graph(space_for("node", "paper-node"))
    matrix = csr_array((np.ones(len(graph.sources)), (graph.sources, graph.targets)))
    # Choices are symmetric, so designs that differ only in the four ordered values stand for all.
    starts = np.flatnonzero((graph.codes[:, 4:] == 0).all(axis=1))
    assert shortest_path(matrix, unweighted=True, indices=starts).max() == 13


@st.composite
def documents(draw):
    dimensions = {}
    for name in "abcd"[: draw(st.integers(1, 4))]:
        entry = {draw(st.sampled_from(["ordered", "choice"])): list(range(draw(st.integers(1, 4))))}
        if dimensions and draw(st.booleans()):
            parent = draw(st.sampled_from(sorted(dimensions)))
            values = st.sampled_from(values_of(dimensions[parent]))
            entry["when"] = {parent: draw(st.lists(values, min_size=1, unique=True))}
        dimensions[name] = entry
    names = st.sampled_from(sorted(dimensions))
    sides = {
        "left": names,
        "op": st.sampled_from(sorted(OPERATORS)),
        "right": names | st.integers(0, 3),
    }
    return {
        "dimensions": dimensions,
        "rules": draw(st.lists(st.fixed_dictionaries(sides), max_size=2)),
    }


def values_of(entry):
    return entry.get("ordered") or entry["choice"]


def listed(document):
    """Every valid design, by trying every combination."""
    dimensions, found = document["dimensions"], []
    for values in product(*map(values_of, dimensions.values())):
        design = {}
        for (name, entry), value in zip(dimensions.items(), values, strict=True):
            if all(design.get(parent) in on for parent, on in entry.get("when", {}).items()):
                design[name] = value
        sides = [
            (
                design.get(r["left"]),
                r["op"],
                design.get(r["right"]) if r["right"] in dimensions else r["right"],
            )
            for r in document["rules"]
        ]
        holds = all(a is None or b is None or OPERATORS[op](a, b) for a, op, b in sides)
        if holds and design not in found:
            found.append(design)
    return found


def distance(document, one, other):
    """Section 3.1. By appendix A.2, absence lies next to an ordered dimension's first value."""
    total = 0
    for name, entry in document["dimensions"].items():
        if name in one and name in other:
            gap = abs(one[name] - other[name])
            total += gap if "ordered" in entry else min(gap, 1)
        elif "ordered" in entry:
            total += one.get(name, 0) + other.get(name, 0)
    return total


@settings(max_examples=200)
@given(documents())
def test_neighbours_are_the_designs_at_distance_one(document):
    designs = listed(document)
    if not designs:
        with pytest.raises(SpaceError, match="empty"):
            Space.from_dict(document)
    assume(designs)
    space = Space.from_dict(document)
    found = [
        (row, designs.index(space.decode(codes)))
        for rows, neighbours, _ in DesignGraph(space).neighbours(space.encode(designs))
        for row, codes in zip(rows.tolist(), neighbours, strict=True)
    ]
    pairs = product(enumerate(designs), repeat=2)
    assert space.size == len(designs)
    assert sorted(found) == [(i, j) for (i, a), (j, b) in pairs if distance(document, a, b) == 1]


def test_a_subgraph_of_a_vast_space_stays_within_its_limit():
    space = Space.from_dict(
        {"dimensions": {f"d{n}": {"choice": list(range(10))} for n in range(12)}}
    )
    rng = np.random.default_rng(0)
    centres = space.encode([space.sample(rng) for _ in range(5)])
    graph = DesignGraph(space).around(centres, 3, 2000, rng)
    assert len(graph.codes) == 2000
    assert (graph.codes[:5] == centres).all()
    differing = graph.codes[graph.sources] != graph.codes[graph.targets]
    assert (differing.sum(axis=1) == 1).all()
    assert (differing.argmax(axis=1) == graph.relations).all()
