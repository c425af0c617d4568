"""How each kind of task is fed to its network."""

from pkgutil import resolve_name
from typing import Any

from models_zoo.families.base import Batch, Family, Loader, evaluate

__all__ = ["FAMILIES", "Batch", "Family", "Loader", "evaluate", "family_for"]

FAMILIES = {
    "node": "models_zoo.families.node:NodeFamily",
    "graph": "models_zoo.families.graph:GraphFamily",
    "image": "models_zoo.families.image:ImageFamily",
}
"""By name, as the libraries for images take seconds to import."""


def family_for(level: str) -> type[Family[Any, Any]]:
    return resolve_name(FAMILIES[level])
