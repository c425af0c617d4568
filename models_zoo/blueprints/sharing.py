"""The spaces that one weight-sharing supernet can hold."""

from typing import Any

from models_zoo.blueprints.graph import GraphBlueprint
from search import Space, SpaceError

WEIGHED = (
    *("pre_layers", "layers", "post_layers"),
    *("connectivity", "activation", "batch_norm", "aggregation"),
)
TUNED = ("dropout", "lr", "weight_decay", "batch_size", "width")
"""They are no part of an architecture, so only the retrained designs tell them apart."""


def options(space: Space) -> dict[str, tuple[Any, ...]]:
    """The values of each dimension that a supernet weighs."""
    for each in space.dimensions:
        if each.name not in (*WEIGHED, *TUNED):
            cause = f"it has no '{each.name}'"
        elif "cat" in each.values:
            cause = "'cat' would change the layers' widths"
        elif each.when or (each.kind == "range" and each.name in WEIGHED):
            cause = f"'{each.name}' must be a list of values, without 'when'"
        else:
            continue
        raise SpaceError(
            f"The supernet of darts and enas cannot express this space: {cause}. "
            "Start from the preset paper-one-shot."
        )
    given = {each.name: each.values for each in space.dimensions}
    return {name: given.get(name, (getattr(GraphBlueprint, name),)) for name in WEIGHED}
