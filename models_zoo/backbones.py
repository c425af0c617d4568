"""Pretrained backbones: timm's, by name from the Hugging Face hub, or from a folder.

Only an architecture that timm defines is ever built, and a folder's weights must be safetensors.
"""

import json
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import timm
from torch import nn

from models_zoo.blueprints.image import CELLS, ImageBlueprint
from models_zoo.errors import TrainingError
from models_zoo.manifest import Backbone
from models_zoo.nn.cells import cell_network

CONFIG, WEIGHTS = "config.json", "model.safetensors"
CELL_RESOLUTION = 64
MAX_ZOOM = 5
"""Pretrained filters need small images enlarged, but beyond this it only costs time."""


def described(blueprint: ImageBlueprint, side: int) -> Backbone:
    if blueprint.backbone == CELLS:
        resolution = blueprint.resolution or min(side, CELL_RESOLUTION)
        return Backbone(CELLS, resolution, [0.5] * 3, [0.25] * 3)
    config = _config(blueprint.backbone)
    backbone = Backbone(
        config["architecture"],
        min(blueprint.resolution or side, MAX_ZOOM * side),
        list(config["mean"]),
        list(config["std"]),
        config.get("license") or "",
    )
    is_fixed = config.get("fixed_input_size")
    return (
        replace(backbone, resolution=config["input_size"][-1], is_fixed=True)
        if is_fixed
        else backbone
    )


def untrained(backbone: Backbone, blueprint: ImageBlueprint) -> nn.Module:
    if backbone.architecture == CELLS:
        return cell_network(blueprint)
    if not _is_known(backbone.architecture):
        raise ValueError(f"timm has no architecture '{backbone.architecture}'")
    return timm.create_model(backbone.architecture, num_classes=0)


@lru_cache(maxsize=8)
def pretrained(name: str) -> nn.Module:
    """Shared, so it is to be copied before it is trained."""
    folder, architecture = _folder(name), _config(name)["architecture"]
    overlay = {"file": str(folder / WEIGHTS), "custom_load": False} if folder else None
    try:
        return timm.create_model(architecture, True, pretrained_cfg_overlay=overlay, num_classes=0)
    except Exception as error:  # the hub's client has many kinds
        cause = str(error).partition("\n")[0][:200]
        raise TrainingError(
            f"The weights of '{name}' could not be loaded ({cause}). Without access to the Hugging "
            "Face hub, put them in a folder under FALCON_BACKBONES, or use paper-image-cells."
        ) from error


def _folder(name: str) -> Path | None:
    own = Path(os.environ["FALCON_BACKBONES"], name) if os.environ.get("FALCON_BACKBONES") else None
    found = own if own and own.is_dir() else Path(name).expanduser() if "/" in name else None
    if found and not all((found / file).is_file() for file in (CONFIG, WEIGHTS)):
        raise TrainingError(f"The backbone '{name}' must be a folder with {CONFIG} and {WEIGHTS}.")
    return found


def _config(name: str) -> dict[str, Any]:
    try:
        own = json.loads((folder / CONFIG).read_bytes()) if (folder := _folder(name)) else {}
        architecture, changes = (
            own["architecture"] if folder else name,
            own.get("pretrained_cfg", {}),
        )
        architecture += f".{changes['tag']}" if changes.get("tag") else ""
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise TrainingError(f"{CONFIG} of '{name}' does not name a timm architecture.") from error
    if not _is_known(architecture):
        raise TrainingError(f"timm has no pretrained model '{architecture}'.")
    return vars(timm.get_pretrained_cfg(architecture)) | changes | {"architecture": architecture}


def _is_known(architecture: str) -> bool:
    """A prefix such as hf-hub: would let the name say what is fetched and built."""
    try:
        return ":" not in architecture and timm.get_pretrained_cfg(architecture) is not None
    except RuntimeError:  # an unknown tag
        return False
