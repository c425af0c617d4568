"""From a file to tensors, and from a design to a trained and exported model. No Django."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from models_zoo.errors import DataError

if TYPE_CHECKING:
    from models_zoo.model import Model

__all__ = ["DataError", "load"]


def load(path: str | PathLike[str], device: str = "cpu") -> "Model":
    """Open a model.zip. Nothing in it is unpickled or run."""
    from models_zoo import bundle  # brings in torch, which the web server does without

    return bundle.read(Path(path), device)
