"""A trained model, ready to predict."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from models_zoo.blueprint import Blueprint
from models_zoo.datasets import Graphs, read_graphs
from models_zoo.errors import DataError
from models_zoo.families import FAMILIES
from models_zoo.manifest import Manifest
from models_zoo.nn.network import GraphNetwork, Shape
from models_zoo.runtime import usable_memory
from models_zoo.training import evaluate, probabilities


class Model:
    def __init__(self, manifest: Manifest, weights: dict[str, Tensor], device: str = "cpu") -> None:
        self.manifest = manifest
        self.device = torch.device(device)
        self.blueprint = Blueprint.of(manifest.design)
        inputs = manifest.preprocessing.nodes.width, manifest.preprocessing.edges.width
        shape = Shape(*inputs, manifest.width, len(manifest.labels))
        with torch.device("meta"):  # takes no memory until the weights are known to fit it
            self.network = GraphNetwork(self.blueprint, shape)
        self.network.load_state_dict(weights, assign=True)
        self.network.to(self.device, torch.float32)

    def predict(self, path: str | PathLike[str]) -> pd.DataFrame:
        """A row for each example of the file, in the file's order."""
        graphs, labels = read_graphs(Path(path)), self.manifest.labels
        found = self.probabilities(graphs)
        usable = np.isfinite(found).all(axis=1)
        return pd.DataFrame(
            {
                "id": graphs.ids,
                "prediction": np.where(usable, np.array(labels)[found.argmax(axis=1)], ""),
                **{f"probability_{label}": found[:, n] for n, label in enumerate(labels)},
                "uncertainty": 1 - found.max(axis=1),
                "error": np.where(usable, "", "The features are too large to compute with."),
            }
        )

    def probabilities(self, graphs: Graphs) -> NDArray[np.float64]:
        if graphs.level != self.manifest.level:
            raise DataError(
                f"The model classifies {self.manifest.level}s, but the examples in this file "
                f"are {graphs.level}s."
            )
        family = FAMILIES[graphs.level](graphs, self.manifest.preprocessing, self.device)
        loader = family.loader(np.arange(len(graphs.ids)))

        def within(memory: float) -> Tensor:
            return evaluate(self.network, loader.in_order(self.blueprint, memory))

        return probabilities(family.shrinking(self.blueprint, usable_memory(self.device), within))
