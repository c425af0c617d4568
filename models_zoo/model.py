"""A trained model, ready to predict."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from models_zoo.datasets import Dataset, progress
from models_zoo.datasets.dataset import Inputs
from models_zoo.datasets.graphs import Indices
from models_zoo.families import family_for
from models_zoo.manifest import Manifest
from models_zoo.metrics import Array
from models_zoo.nn.base import Weights
from models_zoo.predictions import as_table, consensus


class Model:
    """The mean of one network or several."""

    def __init__(self, manifest: Manifest, weights: Sequence[Weights], device: str = "cpu") -> None:
        self.manifest, self.device, self.networks = manifest, torch.device(device), []
        for member, own in zip(manifest.members, weights, strict=True):
            network = family_for(manifest.level).empty_network(member.blueprint, member)
            network.load_state_dict(own, assign=True)
            self.networks.append(network.to(self.device, torch.float32))

    @property
    def size(self) -> int:
        return sum(network.size for network in self.networks)

    def predict(self, path: str | PathLike[str]) -> pd.DataFrame:
        """A row for each example of the file, in the file's order."""
        from models_zoo.datasets.reading import read_like  # a search never needs the readers

        manifest = self.manifest
        inputs, ids, errors = read_like(Path(path), manifest.reading, manifest.level, manifest.side)
        return as_table(manifest, ids, self.opinions(inputs, np.arange(len(ids))), errors)

    def predict_unlabelled(self, dataset: Dataset) -> pd.DataFrame:
        examples = np.flatnonzero(~dataset.targets.labelled)
        found = self.opinions(dataset.inputs, examples)
        return as_table(self.manifest, dataset.ids[examples], found, {})

    def outputs(self, inputs: Inputs, examples: Indices) -> Array:
        """For each example and target, the classes' probabilities or the one quantity."""
        return consensus(self.opinions(inputs, examples))[0]

    def opinions(self, inputs: Inputs, examples: Indices) -> Iterator[Array]:
        """Each member's outputs in turn, as all at once may not fit in memory."""
        progress.announce("Predicting")
        family = family_for(inputs.level).restored(inputs, self.manifest, self.device)
        loader = family.loader(examples)
        for member, network in zip(self.manifest.members, self.networks, strict=True):
            yield member.objective.decode(family.logits(member.blueprint, network, loader))
