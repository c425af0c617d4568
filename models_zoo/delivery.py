"""From the winning weights to a scored model. The only place that reads test labels."""

from importlib.metadata import version

import numpy as np
from torch import Tensor

from models_zoo.blueprint import Blueprint
from models_zoo.datasets import Dataset
from models_zoo.datasets.splits import PARTS, TEST
from models_zoo.errors import TrainingError
from models_zoo.manifest import Manifest, Provenance
from models_zoo.model import Model
from models_zoo.training import Trainer
from search import Design

LIBRARIES = ("falcon-automl", "torch", "numpy", "scipy", "numba", "safetensors")


def deliver(
    dataset: Dataset,
    trainer: Trainer,
    design: Design,
    weights: dict[str, Tensor],
    validation: float,
    search: Provenance,
) -> Model:
    """The test score comes from the very code that predicts, so a user can reproduce it."""
    manifest = Manifest(
        task=dataset.task,
        design=design,
        width=trainer.family.shape(Blueprint.of(design)).width,
        preprocessing=trainer.featuriser,
        labels=dataset.graphs.classes,
        metric=dataset.metric,
        validation=validation,
        split={name: len(dataset.part(part)) for name, part in PARTS.items()},
        search=search,
        versions={library: version(library) for library in LIBRARIES},
    )
    model, test = Model(manifest, weights, str(trainer.family.device)), dataset.part(TEST)
    found = model.probabilities(dataset.graphs)[test]
    if not np.isfinite(found).all():
        raise TrainingError("The test part has features that are too large to compute with.")
    manifest.test = trainer.metric(dataset.graphs.labels[test], found)
    return model
