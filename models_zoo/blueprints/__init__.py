"""What a design may set, for each kind of task. Needs no torch, as forms are built on it."""

from models_zoo.blueprints.graph import GraphBlueprint
from models_zoo.blueprints.image import ImageBlueprint
from models_zoo.blueprints.settings import Blueprint, Setting

__all__ = [
    "BLUEPRINTS",
    "Blueprint",
    "GraphBlueprint",
    "ImageBlueprint",
    "Setting",
    "blueprint_type",
]

BLUEPRINTS: dict[str, type[Blueprint]] = {
    "node": GraphBlueprint,
    "graph": GraphBlueprint,
    "molecule": GraphBlueprint,
    "image": ImageBlueprint,
}


def blueprint_type(task: str) -> type[Blueprint]:
    return BLUEPRINTS[task.partition("-")[0]]
