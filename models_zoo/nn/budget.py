"""Equal parameter budgets: a deeper design is narrower, so that size alone never wins."""

from functools import lru_cache

import numpy as np
import torch

from models_zoo.blueprints import GraphBlueprint
from models_zoo.nn.network import GraphNetwork, Shape

TOLERANCE = 0.06


@lru_cache(maxsize=256)
def matched_width(blueprint: GraphBlueprint, reference: GraphBlueprint) -> int:
    """The width that gives about the reference's parameters, with inputs and outputs of size 1."""
    if blueprint.width:
        return blueprint.width
    budget = _size_by_width(reference)(reference.width or 0)
    exact = max(float((_size_by_width(blueprint) - budget).roots().real.max()), 1)
    # Matrix products run faster where the width fills whole vector registers.
    aligned = (step * round(exact / step) for step in (16, 8, 4, 2))
    return next((w for w in aligned if abs(w - exact) <= TOLERANCE * exact), round(exact))


@lru_cache(maxsize=256)
def _size_by_width(blueprint: GraphBlueprint) -> np.polynomial.Polynomial:
    """The parameter count is quadratic in the width, so three tiny networks give all of it."""
    widths = [1, 2, 3]
    with torch.random.fork_rng(devices=[]):
        sizes = [GraphNetwork(blueprint, Shape(1, 0, width, 1)).size for width in widths]
    return np.polynomial.Polynomial(
        np.polynomial.polynomial.polyfit(widths, sizes, 2).round()
    ).trim()
