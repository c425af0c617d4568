"""What the default strategy adds: memory, fine ranges, and regard for pending and failed trials."""

import numpy as np
import pytest

from search import Space, Study
from search.belief.scores import normalised
from tests.search.test_strategies import HILL, climb, height


def results(score, count=60, seed=0):
    rng = np.random.default_rng(seed)
    return [(design := HILL.sample(rng), score(design)) for _ in range(count)]


def mean_best(past, trials):
    studies = (Study(HILL, budget=trials, seed=seed, past=past) for seed in range(8))
    return np.mean([max(map(height, climb(study, trials))) for study in studies])


def test_a_like_past_gives_a_head_start():
    assert mean_best([results(lambda design: 5 * height(design) + 7)], 3) > mean_best([], 3) + 4


def test_a_past_of_noise_changes_nothing():
    noise = np.random.default_rng(1)
    with_noise = Study(HILL, budget=8, past=[results(lambda _: noise.random())])
    assert climb(with_noise, 8) == climb(Study(HILL, budget=8), 8)


def test_a_contrary_past_is_overruled():
    assert mean_best([results(lambda design: -height(design))], 25) > mean_best([], 25) - 1


def test_a_past_may_come_from_another_space_and_hold_failures():
    other = [({"a": d["a"] + 0.2, "b": d["b"], "e": "w", "z": 1}, s) for d, s in results(height)]
    past = [[], [({}, None)] * 9, [*other, ({"a": "word"}, float("nan")), ({"a": 0}, None)]]
    first = Study(HILL, budget=5, past=past).ask().design
    assert min(first["a"], first["b"]) >= 3


def test_a_range_is_refined_round_its_best_value():
    ranges = {"lr": {"range": [1e-5, 1], "log": True}, "x": {"range": [0, 1]}}

    def miss(strategy, seed):
        study = Study(Space.from_dict({"dimensions": ranges}), strategy, 25, seed)
        for _ in range(25):
            design = (trial := study.ask()).design
            study.tell(trial, -np.hypot((np.log10(design["lr"]) + 2.2) / 5, design["x"] - 0.3))
        return -study.best.score

    ours, random = (np.mean([miss(name, s) for s in range(6)]) for name in ("falcon", "random"))
    assert ours < random / 3


def test_a_region_that_fails_is_left():
    study = Study(HILL, budget=30, seed=1)
    for _ in range(30):
        trial = study.ask()
        study.tell(trial, None if trial.design["e"] != "z" else height(trial.design))
    assert sum(trial.score is None for trial in study.trials[15:]) <= 4


@pytest.mark.parametrize("disaster", [-1, -1e6, np.nan])
def test_a_disaster_does_not_flatten_the_good_scores(disaster):
    found = normalised(np.array([disaster, 0.5, 0.80, 0.81, 0.82, 0.9]))
    assert found[-1] - found[-2] > 1
