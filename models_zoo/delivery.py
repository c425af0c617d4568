"""From the winning weights to a scored model. Nothing before this reads a test label."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

import numpy as np

from models_zoo.baselines import constant
from models_zoo.blueprints import blueprint_type
from models_zoo.datasets import Dataset, Images
from models_zoo.datasets.splits import PARTS, TEST, VALID
from models_zoo.ensemble import Member
from models_zoo.errors import TrainingError
from models_zoo.manifest import Companion, Manifest, Provenance
from models_zoo.metrics import METRICS, Array, errors
from models_zoo.model import Model
from models_zoo.objectives import Regression
from models_zoo.predictions import consensus
from models_zoo.threshold import centred
from models_zoo.training import Trainer
from models_zoo.verdict import verdict

LIBRARIES = ("falcon-automl", "torch", "numpy", "scipy", "numba", "safetensors", "rdkit", "timm")


def deliver(
    dataset: Dataset,
    trainer: Trainer,
    members: Sequence[Member],
    validation: float,
    search: Provenance,
    baselines: Mapping[str, Array],
) -> list[Model]:
    """The members' ensemble, if there are several, and then the first alone. `validation` is its.

    The test score comes from the very code that predicts, so a user can reproduce it.
    """
    objective, (first, *others) = trainer.objective, members
    records = [trainer.family.record(blueprint_type(dataset.task).of(m.design)) for m in members]
    manifest = Manifest(
        task=dataset.task,
        design=first.design,
        reading=dataset.schema,
        targets=dataset.targets.names,
        labels=dataset.targets.classes,
        regression=objective if isinstance(objective, Regression) else None,
        metric=dataset.metric,
        validation=validation,
        split={name: len(dataset.part(part)) for name, part in PARTS.items()},
        search=search,
        versions={library: version(library) for library in LIBRARIES},
        **records[0],
    )
    companions = [
        Companion(design=member.design, width=record["width"])
        for member, record in zip(others, records[1:], strict=True)
    ]
    device, weights = str(trainer.family.device), [member.weights for member in members]
    models = [Model(manifest, [centred(trainer, manifest.blueprint, first.weights)], device)]
    if others:
        together = manifest.model_copy(update={"companions": companions})
        models.insert(0, Model(together, weights, device))
    for model in models:
        _assess(model, dataset, baselines)
    return models


def _assess(model: Model, dataset: Dataset, baselines: Mapping[str, Array]) -> None:
    # Batched as a user's file would be, so that rounding settles ties alike. Images cost too much.
    is_images = isinstance(dataset.inputs, Images)
    seen = dataset.part(TEST) if is_images else np.arange(len(dataset.split))
    is_scored = np.isin(dataset.split[seen], (VALID, TEST))
    found, variance = consensus(each[is_scored] for each in model.opinions(dataset.inputs, seen))
    manifest, examples = model.manifest, seen[is_scored]
    metric, answers = METRICS[dataset.metric], dataset.targets.values[examples]
    valid, test = (dataset.split[examples] == part for part in (VALID, TEST))
    if not np.isfinite(found[test]).all():
        raise TrainingError("The test part has features that are too large to compute with.")
    if manifest.companions:
        manifest.validation = metric.score(answers[valid], found[valid])
    if manifest.regression:
        spread = variance[valid, :, 0].mean(axis=0)
        typical = np.sqrt((errors(2, answers[valid], found[valid]) ** 2 - spread).clip(0))
        manifest.typical_errors = [None if np.isnan(e) else e for e in typical.tolist()]
    manifest.test = metric.score(answers[test], found[test])
    rivals = dict([constant(dataset)]) | dict(baselines)
    manifest.verdict = verdict(metric, answers[test], found[test], rivals)
