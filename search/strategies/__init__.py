"""The strategies by name. They are imported on first use, so that listing them needs no torch."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from search.dimensions import SpaceError
from search.space import Space
from search.strategies.base import Strategy
from search.trial import Past


@dataclass(frozen=True)
class Entry:
    path: str
    description: str
    is_papers: bool = False
    """Whether it keeps to the paper's schedule on every space."""
    remembers: bool = False
    """Whether it learns from a past."""
    minds_cost: bool = False
    schedule: str = ""
    """The name of its own, if it has one."""
    is_one_shot: bool = False
    """Whether a supernet is trained first, whose `beliefs` it takes."""


STRATEGIES = {
    "falcon": Entry("falcon:Falcon", "FALCON (recommended)", remembers=True, minds_cost=True),
    "falcon-paper": Entry("falcon_paper:FalconPaper", "FALCON as published", True),
    "falcon-g": Entry("falcon_paper:FalconWithoutGraph", "FALCON without the design graph", True),
    "falcon-lp": Entry(
        "falcon_paper:FalconWithoutLabels", "FALCON without label propagation", True
    ),
    "random": Entry("random:Random", "Random search"),
    "grid": Entry("grid:Grid", "Grid search"),
    "annealing": Entry("annealing:Annealing", "Simulated annealing"),
    "evolution": Entry("evolution:Evolution", "Regularised evolution"),
    "tpe": Entry("tpe:TPE", "TPE"),
    "bohb": Entry("bohb:BOHB", "BOHB", schedule="hyperband"),
    "graphnas": Entry("graphnas:GraphNAS", "GraphNAS"),
    "darts": Entry("one_shot:OneShot", "DARTS", is_one_shot=True),
    "enas": Entry("one_shot:OneShot", "ENAS", is_one_shot=True),
}


def entry(name: str) -> Entry:
    if name not in STRATEGIES:
        raise SpaceError(f"There is no strategy '{name}'. Choose from {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]


def create(name: str, space: Space, budget: int, past: Past = (), **options: Any) -> Strategy:
    return resolve_name(f"{__name__}.{entry(name).path}")(space, budget, past, **options)
