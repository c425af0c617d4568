"""Cheap models that a search must beat. They predict the test part, and never see its labels."""

import time
from collections.abc import Iterator

import numpy as np

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import Dataset, Graphs
from models_zoo.datasets.splits import TEST, TRAIN
from models_zoo.fingerprints import fingerprints
from models_zoo.metrics import Array
from models_zoo.training import Trainer
from search.course import Course

PERCEPTRONS = {
    "node": (
        GraphBlueprint(layers=0, width=64, batch_norm=False, dropout=0.5, unit_length=False),
        Course(200, 24),
    ),
    "graph": (
        GraphBlueprint(layers=0, post_layers=2, width=64, weight_decay=1e-5),
        Course(40, 8, examples=4096),
    ),
}
TREES, LEAST_TREES = 200, 50
"""For all targets together, and for each."""
TREES_AT_ONCE, TREE_EXAMPLES = 10, 8000


def constant(dataset: Dataset) -> tuple[str, Array]:
    answers, classes = dataset.targets.values[dataset.part(TRAIN)], len(dataset.targets.classes)
    counts = (~np.isnan(answers)).sum(axis=0).clip(1)[:, None]
    values = answers[..., None] == np.arange(classes) if classes else answers[..., None]
    usual = np.nansum(values, axis=0) / counts
    name = "the majority class" if classes else "the mean"
    return name, np.broadcast_to(usual, (len(dataset.part(TEST)), *usual.shape))


def learnt(
    dataset: Dataset, trainer: Trainer, deadline: float, share: float
) -> Iterator[tuple[str, Array]]:
    """One that the deadline cuts short is left out, as beating it would say nothing."""
    if not isinstance(graphs := dataset.inputs, Graphs):
        return
    blueprint, course = PERCEPTRONS[graphs.level]
    weights = trainer.train(blueprint, course, 0, deadline=deadline, share=share).weights
    if time.time() < deadline:
        loader = trainer.family.loader(dataset.part(TEST))
        yield "a network without message passing", trainer.outputs(blueprint, weights, loader)
    if dataset.schema.molecules and (found := _forest(dataset, graphs, deadline)) is not None:
        yield "a fingerprint forest", found


def _forest(dataset: Dataset, molecules: Graphs, deadline: float) -> Array | None:
    """A forest for each target, so that a blank label counts in none."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor  # slow to import

    features, classes = fingerprints(molecules, radius=2), dataset.targets.classes
    training, test, found = dataset.part(TRAIN), dataset.part(TEST), constant(dataset)[1].copy()
    trees = max(TREES // len(dataset.targets.names), LEAST_TREES)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    for target in np.flatnonzero(dataset.targets.vary_among(training)):
        known = training[~np.isnan(dataset.targets.values[training, target])]
        forest = kind(
            max_features="sqrt" if classes else 0.1,
            max_samples=min(len(known), TREE_EXAMPLES),
            warm_start=True,
            random_state=0,
        )
        columns, answers = features[known].tocsc(), dataset.targets.values[known, target]
        for forest.n_estimators in range(TREES_AT_ONCE, trees + 1, TREES_AT_ONCE):
            if time.time() > deadline:
                return None
            forest.fit(columns, answers)
        if classes:
            found[:, target, forest.classes_.astype(int)] = forest.predict_proba(features[test])
        else:
            found[:, target, 0] = forest.predict(features[test])
    return found
