"""Trainings that stop early, resume, subsample and hold out a fold."""

import numpy as np
import pytest

from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets.reading import read_dataset
from models_zoo.training import Trainer
from search.course import FOLDS, Course
from tests.samples import node_arrays, tu_tables, write_npz, write_tu

DESIGN = GraphBlueprint(layers=1, width=16, batch_size=16)


@pytest.fixture
def trainer(tmp_path):
    return Trainer(read_dataset(write_npz(tmp_path / "g.npz")))


def followed(trainer, course, **options):
    epochs = []
    return trainer.train(DESIGN, course, 0, epochs.append, **options), epochs


def test_a_design_below_a_bar_stops_there(trainer):
    outcome, epochs = followed(trainer, Course(40, 40, {6: 0.0, 10: 1.01, 20: 0.0}))
    assert [epoch.number for epoch in epochs] == [4, 6, 8, 10]
    assert outcome.ending == "hopeless"
    assert outcome.marks == [max(e.score for e in epochs[:2]), outcome.best.score]


def test_a_design_that_has_stalled_stops(trainer):
    outcome, epochs = followed(trainer, Course(5000, 8))
    assert outcome.ending == "stalled"
    assert outcome.best.number <= epochs[-1].number - 8 < 1000


def test_a_training_past_its_deadline_is_validated_at_once(trainer):
    outcome, epochs = followed(trainer, Course(40, 40), deadline=0)
    assert (outcome.ending, len(epochs), outcome.best.number) == ("late", 1, 1)


def test_the_kept_weights_are_those_that_were_validated(trainer):
    outcome, _ = followed(trainer, Course(20, 20))
    found = trainer.outputs(DESIGN, outcome.weights, trainer.validation)
    assert (
        trainer.objective.review(trainer.validation_answers, found)[0]
        == outcome.best.validation_loss
    )


def test_a_resumed_training_goes_on_from_its_checkpoint(trainer):
    first, epochs = followed(trainer, Course(20, 20))
    _, resumed = followed(trainer, Course(4, 20), start=first.weights)
    assert resumed[0].loss < 0.7 * epochs[0].loss


def test_each_training_example_validates_in_one_fold(trainer):
    folds = [trainer.without(fold) for fold in range(FOLDS)]
    held = [np.setdiff1d(fold.valid, trainer.valid) for fold in folds]
    assert sorted(np.concatenate(held)) == sorted(trainer.examples)
    assert all(set(fold.examples).isdisjoint(fold.valid) for fold in folds)
    outcome, _ = followed(trainer, Course(4, 4, fold=1))
    assert len(outcome.best.hits) == len(folds[1].valid) > len(trainer.valid)


@pytest.mark.parametrize("level", ["node", "graph"])
def test_large_data_is_subsampled_anew_for_each_epoch(tmp_path, level):
    path = (
        write_npz(tmp_path / "g.npz", **node_arrays(2000))
        if level == "node"
        else write_tu(tmp_path / "g.zip", tu_tables(200))
    )
    loader, rng = Trainer(read_dataset(path)).training, np.random.default_rng(0)
    first, second = (
        {
            place
            for batch in loader.shuffled(DESIGN, np.inf, rng, 48)
            for place in batch.places.tolist()
        }
        for _ in range(2)
    )
    assert 40 <= len(first) <= 48
    assert first != second
