"""How each kind of task is fed to its network."""

from models_zoo.families.base import Batch, Family, Loader
from models_zoo.families.graph import GraphFamily
from models_zoo.families.node import NodeFamily

__all__ = ["FAMILIES", "Batch", "Family", "Loader"]

FAMILIES: dict[str, type[Family]] = {"node": NodeFamily, "graph": GraphFamily}
