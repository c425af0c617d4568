"""A trained model, ready to predict."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from models_zoo.datasets import Dataset, progress
from models_zoo.datasets.dataset import Inputs
from models_zoo.datasets.graphs import Indices
from models_zoo.families import family_for
from models_zoo.manifest import Manifest
from models_zoo.metrics import Array
from models_zoo.predictions import as_table
from models_zoo.runtime import usable_memory
from models_zoo.training import evaluate


class Model:
    def __init__(self, manifest: Manifest, weights: dict[str, Tensor], device: str = "cpu") -> None:
        self.manifest, self.blueprint = manifest, manifest.blueprint
        self.device = torch.device(device)
        self.network = family_for(manifest.level).empty_network(self.blueprint, manifest)
        self.network.load_state_dict(weights, assign=True)
        self.network.to(self.device, torch.float32)

    def predict(self, path: str | PathLike[str]) -> pd.DataFrame:
        """A row for each example of the file, in the file's order."""
        from models_zoo.datasets.reading import read_like  # a search never needs the readers

        manifest = self.manifest
        inputs, ids, errors = read_like(Path(path), manifest.reading, manifest.level, manifest.side)
        return as_table(manifest, ids, self.outputs(inputs, np.arange(len(ids))), errors)

    def predict_unlabelled(self, dataset: Dataset) -> pd.DataFrame:
        examples = np.flatnonzero(~dataset.targets.labelled)
        found = self.outputs(dataset.inputs, examples)
        return as_table(self.manifest, dataset.ids[examples], found, {})

    def outputs(self, inputs: Inputs, examples: Indices) -> Array:
        """For each example and target, the classes' probabilities or the one quantity."""
        progress.announce("Predicting")
        family = family_for(inputs.level).restored(inputs, self.manifest, self.device)
        loader = family.loader(examples)

        def within(memory: float) -> Tensor:
            return evaluate(self.network, loader.in_order(self.blueprint, memory))

        logits = family.shrinking(self.blueprint, usable_memory(self.device), within)
        return self.manifest.objective.decode(logits)
