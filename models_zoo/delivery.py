"""From the winning weights to a scored model. The only place that reads test labels."""

from importlib.metadata import version

import numpy as np
from torch import Tensor

from models_zoo.blueprints import blueprint_type
from models_zoo.datasets import Dataset, Images
from models_zoo.datasets.splits import PARTS, TEST, VALID
from models_zoo.errors import TrainingError
from models_zoo.manifest import Manifest, Provenance
from models_zoo.metrics import errors
from models_zoo.model import Model
from models_zoo.objectives import Regression
from models_zoo.training import Trainer
from search import Design

LIBRARIES = ("falcon-automl", "torch", "numpy", "scipy", "numba", "safetensors", "rdkit", "timm")


def deliver(
    dataset: Dataset,
    trainer: Trainer,
    design: Design,
    weights: dict[str, Tensor],
    validation: float,
    search: Provenance,
) -> Model:
    """The test score comes from the very code that predicts, so a user can reproduce it."""
    objective, test = trainer.objective, dataset.part(TEST)
    manifest = Manifest(
        task=dataset.task,
        design=design,
        reading=dataset.schema,
        targets=dataset.targets.names,
        labels=dataset.targets.classes,
        regression=objective if isinstance(objective, Regression) else None,
        metric=dataset.metric,
        validation=validation,
        split={name: len(dataset.part(part)) for name, part in PARTS.items()},
        search=search,
        versions={library: version(library) for library in LIBRARIES},
        **trainer.family.record(blueprint_type(dataset.task).of(design)),
    )
    model, answers = Model(manifest, weights, str(trainer.family.device)), dataset.targets.values
    if isinstance(dataset.inputs, Images):  # too costly to predict for all
        found = model.outputs(dataset.inputs, test)
    else:  # batched as a user's file would be, so that rounding settles ties alike
        everything = model.outputs(dataset.inputs, np.arange(len(answers)))
        found, valid = everything[test], dataset.part(VALID)
        if manifest.regression:
            typical = errors(2, answers[valid], everything[valid])
            manifest.typical_errors = [None if np.isnan(e) else e for e in typical.tolist()]
    if not np.isfinite(found).all():
        raise TrainingError("The test part has features that are too large to compute with.")
    manifest.test = trainer.metric.score(answers[test], found)
    return model
