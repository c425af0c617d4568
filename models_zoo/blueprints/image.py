"""What a design may set in an image network, and in its training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from models_zoo.blueprints.settings import Blueprint, choice, number, text
from search.dimensions import Value

CELLS = "cells"
"""In place of a pretrained backbone: the paper's cells, trained from scratch."""
OPERATIONS = ("sep_conv_3", "sep_conv_5", "avg_pool", "max_pool", "identity")
CELL_SETTINGS = [
    f"{side}_{part}" for side in ("left", "right") for part in ("op", "dropout", "skip")
]
RATES = {("adamw", False): 6e-5, ("sgd", False): 3e-3, ("adamw", True): 3e-3, ("sgd", True): 0.1}
"""By optimiser, and by whether the network is new."""


@dataclass(frozen=True)
class ImageBlueprint(Blueprint):
    conditions = {
        "momentum": ("optimiser", lambda optimiser: optimiser == "sgd"),
        "frozen": ("backbone", lambda backbone: backbone != CELLS),
        **dict.fromkeys(("lr_decay", "lr_patience"), ("schedule", lambda name: name == "plateau")),
        **dict.fromkeys(["width", *CELL_SETTINGS], ("backbone", lambda name: name == CELLS)),
    }

    backbone: str = text(
        "resnet18.a1_in1k", "Backbone", help=f"Names of timm's or of your own models, or {CELLS}."
    )
    frozen: float = number(0.0, "Frozen share", 0, 1, help="Of its layers, from the first on.")
    resolution: int | None = number(
        None, "Resolution", 32, 512, help="At most five times the images' side."
    )
    augmentation: str = choice("none", "Augmentation", "none", "shift", "crop", "strong")
    flip: bool = choice(True, "Mirror half of the images", True, False)
    optimiser: str = choice("adamw", "Optimiser", "adamw", "sgd")
    lr: float | None = number(
        None, "Learning rate", 1e-8, 1e12, integer=False, help="Left out, it suits the optimiser."
    )
    lr_scale: float = number(1.0, "Factor on the learning rate", 1e-3, 1e3)
    momentum: float = number(0.9, "Momentum", 0, 0.999, help="Of SGD.")
    weight_decay: float = number(5e-4, "Weight decay", 0, 10)
    batch_size: int = number(16, "Images in a batch", 1, 65536)
    schedule: str = choice("cosine", "Schedule", "cosine", "plateau")
    lr_decay: float = number(0.1, "Decay on a plateau", 0.001, 0.999)
    lr_patience: int = number(3, "Epochs of patience", 0, 1000)
    width: int = number(32, "Channels of the first cell", 4, 512)
    left_op: str = choice("sep_conv_3", "Left branch", *OPERATIONS)
    left_dropout: float = number(0.0, "Its dropout", 0, 0.95)
    left_skip: str = choice("sum", "Its skip connection", "none", "sum")
    right_op: str = choice("identity", "Right branch", *OPERATIONS)
    right_dropout: float = number(0.0, "Its dropout", 0, 0.95)
    right_skip: str = choice("none", "Its skip connection", "none", "sum")

    @property
    def rate(self) -> float:
        return self.lr_scale * (self.lr or RATES[self.optimiser, self.backbone == CELLS])

    @classmethod
    def epochs(cls, values: Mapping[str, Sequence[Value]]) -> tuple[int, int]:
        """Fine-tuning starts from a fitted head and needs few, unless it is to meet a plateau."""
        if CELLS in values.get("backbone", ()):
            return 8, 30
        return (6, 20) if "plateau" in values.get("schedule", ()) else (1, 3)
