"""Ensembles, limits, baselines and the verdict."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import models_zoo
from models_zoo import baselines, bundle, ensemble
from models_zoo.blueprints import GraphBlueprint
from models_zoo.datasets import DataOptions
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import TEST, VALID
from models_zoo.delivery import deliver
from models_zoo.diagnosis import diagnosis
from models_zoo.ensemble import Member
from models_zoo.limits import Limits
from models_zoo.manifest import Provenance
from models_zoo.metrics import METRICS
from models_zoo.training import Trainer
from models_zoo.verdict import verdict
from search.course import Course
from tests.models_zoo.delivered import delivered
from tests.samples import write_npz, write_tu

SEARCH = Provenance(data="data", strategy="falcon", trials=1, seed=0)
NODE_DESIGN = {"layers": 1, "width": 16, "dropout": 0.3}


def member(trainer, design, seed, epochs=30):
    return Member(
        seed, design, trainer.train(GraphBlueprint(**design), Course(epochs, 99), seed).weights
    )


@pytest.fixture
def trainer(tmp_path):
    return Trainer(read_dataset(write_npz(tmp_path / "g.npz")))


@pytest.fixture
def alcohols(tmp_path):
    """The target is the length of the chain, plus three for chlorine."""
    ends = {"O": 0, "N": 0, "Cl": 3, "F": 0}
    rows = [f"{'C' * n}{end},{n + more}" for n in range(1, 26) for end, more in ends.items()]
    (path := tmp_path / "chains.csv").write_text("\n".join(["smiles,y", *rows]))
    return path, read_dataset(path, DataOptions(split="random", task="regression"))


def test_an_ensemble_takes_good_trainings_and_refuses_bad_ones(trainer):
    best, *good = (member(trainer, NODE_DESIGN, seed) for seed in range(3))
    untrained = [member(trainer, NODE_DESIGN | {"lr": 1e-8}, seed, 1) for seed in range(3, 9)]
    chosen = ensemble.chosen(trainer, best, [good, untrained], Limits())
    assert [each.trial for each in chosen] == [0, 1, 2]


def test_an_ensemble_keeps_within_the_limits(trainer):
    best, *good = (member(trainer, NODE_DESIGN, seed) for seed in range(4))
    size = trainer.family.network(GraphBlueprint(**NODE_DESIGN)).size
    limits = Limits(parameters=3 * size - 1), Limits(milliseconds=1e-6), Limits(milliseconds=1e6)
    assert [len(ensemble.chosen(trainer, best, [good], each)) for each in limits] == [2, 1, 4]


def test_both_downloads_reproduce_their_scores_and_the_ensemble_knows_what_is_strange(
    alcohols, tmp_path
):
    path, dataset = alcohols
    trainer, base = Trainer(dataset), {"layers": 1, "batch_size": 16, "unit_length": False}
    designs = [
        base | {"width": 16, "convolution": "directed", "descriptors": True},
        base | {"width": 24, "convolution": "gine", "fingerprint": True, "random_walks": True},
        base | {"width": 8, "convolution": "gated", "normalisation": "layer", "jumping": "mean"},
    ]
    members = [member(trainer, design, seed, 10) for seed, design in enumerate(designs)]
    tables = []
    for model in deliver(dataset, trainer, members, 1.0, SEARCH, {}):
        bundle.write(model, tmp_path / "model.zip")
        tables.append((loaded := models_zoo.load(tmp_path / "model.zip")).predict(path))
        errors = tables[-1]["prediction"] - dataset.targets.values[:, 0]
        assert np.sqrt(np.mean(errors[dataset.part(TEST)] ** 2)) == pytest.approx(
            model.manifest.test
        )
        if len(loaded.networks) == 3:
            assert np.sqrt(np.mean(errors[dataset.part(VALID)] ** 2)) == pytest.approx(
                model.manifest.validation
            )
            (tmp_path / "new.csv").write_text("smiles\n" + "c1ccccc1" * 12)
            strange = loaded.predict(tmp_path / "new.csv")["uncertainty"][0]
    assert strange > 2 * tables[0]["uncertainty"].median()
    assert tables[1]["uncertainty"].nunique() == 1


@pytest.mark.parametrize("offset", [-15, 15])
def test_a_network_that_ranks_well_is_delivered_with_a_useful_threshold(tmp_path, offset):
    trainer = Trainer(dataset := read_dataset(path := write_tu(tmp_path / "rings.zip")))
    design, answers = {"layers": 2, "width": 16, "batch_size": 16}, dataset.targets.values
    lopsided, everything = member(trainer, design, 0), trainer.family.loader(np.arange(60))
    lopsided.weights["post.0.bias"][1] += offset
    before = trainer.outputs(GraphBlueprint(**design), lopsided.weights, everything)
    assert len(np.unique(before.argmax(axis=2))) == 1

    (model,) = deliver(dataset, trainer, [lopsided], 1.0, SEARCH, {})
    truth = np.array(dataset.targets.classes)[dataset.targets.strata]
    assert (model.predict(path)["prediction"] == truth).mean() > 0.9
    test = dataset.part(TEST)
    assert model.manifest.test == METRICS["roc_auc"].score(answers[test], before[test])


def test_baselines_learn_and_never_read_a_test_label(alcohols):
    dataset, test = alcohols[1], alcohols[1].part(TEST)

    def outputs(data):
        return dict([baselines.constant(data), *baselines.learnt(data, Trainer(data), np.inf, 1)])

    labels, found = dataset.targets.values.copy(), outputs(dataset)
    mean, *learnt = (METRICS["rmse"].score(labels[test], each) for each in found.values())
    assert list(found) == ["the mean", "a network without message passing", "a fingerprint forest"]
    assert max(learnt) < mean
    labels[test] = 0
    np.testing.assert_equal(
        outputs(replace(dataset, targets=replace(dataset.targets, values=labels))), found
    )


def test_a_baseline_that_ran_out_of_time_is_left_out(alcohols):
    assert not list(baselines.learnt(alcohols[1], Trainer(alcohols[1]), 0, 1))


def guesses(answers, accuracy, rng):
    right = rng.random(answers.shape) < accuracy
    return np.eye(2)[np.where(right, answers, 1 - answers).astype(int)]


@pytest.mark.parametrize(("accuracy", "outcome"), [(0.9, "beats"), (0.7, "ties"), (0.55, "trails")])
def test_the_verdict_is_against_the_best_baseline(accuracy, outcome):
    rng = np.random.default_rng(0)
    answers = rng.integers(2, size=(400, 1)).astype(float)
    rivals = {"a coin": guesses(answers, 0.5, rng), "a rule": guesses(answers, 0.7, rng)}
    found = verdict(METRICS["accuracy"], answers, guesses(answers, accuracy, rng), rivals)
    assert (found.outcome, list(found.baselines)) == (outcome, ["a rule", "a coin"])
    width = 2 * 1.96 * (accuracy * (1 - accuracy) / 400) ** 0.5
    assert np.ptp(found.interval) == pytest.approx(width, rel=0.15)
    assert "a rule" in found.sentence


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
def test_a_tiny_flawless_test_part_proves_little(metric):
    answers = np.array([[0.0], [1], [1], [1]])
    rivals = {"the majority": np.full((4, 1, 2), [0.25, 0.75])}
    found = verdict(METRICS[metric], answers, np.eye(2)[answers.astype(int)], rivals)
    assert found.interval[0] < 0.5
    assert found.outcome == "ties"


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.2, 0.5, 0.9])), max_size=30))
def test_rankings_agree_with_scikit_learn(rows):
    labels, chances = np.array([(0, 0.5), (1, 0.5), *rows]).T
    found = np.column_stack([1 - chances, chances])[:, None]
    for name, theirs in (
        ("roc_auc", roc_auc_score),
        ("average_precision", average_precision_score),
    ):
        assert METRICS[name].score(labels[:, None], found) == pytest.approx(theirs(labels, chances))


def test_a_diagnosis_agrees_with_the_test_score_and_draws_the_worst_molecules(alcohols, tmp_path):
    model = models_zoo.load(delivered(alcohols[1], {"width": 8}, tmp_path, 3))
    found = diagnosis(model, alcohols[1], alcohols[1].findings.smiles)
    errors = np.abs(found["residuals"][0]["y"])
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(model.manifest.test, rel=1e-4)
    worst = found["mistakes"][0]
    assert abs(float(worst["actual"]) - float(worst["predicted"])) == pytest.approx(
        max(errors), 0.01
    )
    assert worst["picture"].startswith("data:image/svg")
