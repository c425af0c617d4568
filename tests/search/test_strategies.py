"""What every strategy must do."""

from copy import deepcopy

import numpy as np
import pytest

import search
from search import Space, SpaceError
from search.strategies import STRATEGIES
from tests.search.test_space import POOLED

every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)
HILL = Space.from_dict(
    {
        "dimensions": {name: {"ordered": list(range(6))} for name in "abcd"}
        | {"e": {"choice": list("xyz")}}
    }
)


def Study(space, strategy="falcon", *arguments, **named):
    """The one-shot strategies get a supernet that has no opinion."""
    options = {"beliefs": {}} if STRATEGIES[strategy].is_one_shot else {}
    return search.Study(space, strategy, *arguments, **named, **options)


def height(design):
    return (design["e"] == "y") * 3 - sum((design[name] - 4) ** 2 for name in "abcd")


def climb(study, steps, height=height):
    for _ in range(steps):
        trial = study.ask()
        study.tell(trial, height(trial.design), np.arange(60) < 50 + height(trial.design))
    return [trial.design for trial in study.trials]


@every_strategy
def test_a_small_space_is_exhausted_without_repeats(strategy):
    study = Study(Space.from_dict(POOLED), strategy, budget=5)
    for score in (0.1, None, 0.7, float("nan"), 0.2):
        study.tell(study.ask(), score)
    assert len({str(trial.design) for trial in study.trials}) == 5
    assert study.best.number == 2
    with pytest.raises(SpaceError, match="have been asked"):
        study.ask()


@every_strategy
def test_pending_designs_are_not_asked_again(strategy):
    study = Study(HILL, strategy, budget=12)
    climb(study, 4)
    for _ in range(8):
        study.ask()
    assert len({str(trial.design) for trial in study.trials}) == 12


@every_strategy
def test_a_rebuilt_study_goes_on_as_the_first(strategy):
    first = Study(HILL, strategy, budget=10, seed=3)
    climb(first, 5)
    rebuilt = Study(HILL, strategy, budget=10, seed=3, trials=deepcopy(first.trials))
    assert climb(rebuilt, 3) == climb(first, 3)
    if strategy not in ("grid", "darts", "enas"):  # whose first design is no matter of chance
        assert climb(Study(HILL, strategy, budget=10, seed=4), 1)[0] != first.trials[0].design


@every_strategy
def test_ranges_give_distinct_values_within_their_ends(strategy):
    space = Space.from_dict({"dimensions": {"lr": {"range": [1e-4, 0.03], "log": True}}})
    study = Study(space, strategy, budget=12)
    for _ in range(12):
        trial = study.ask()
        study.tell(trial, -abs(trial.design["lr"] - 0.01))
    rates = {trial.design["lr"] for trial in study.trials}
    assert len(rates) == 12
    assert 1e-4 <= min(rates) <= max(rates) <= 0.03


def landscape(seed):
    """A hill with a peak, slopes and a best choice of its own."""
    rng = np.random.default_rng([8, seed])
    peak, slopes, best = rng.integers(6, size=4), rng.uniform(0.3, 2, 4), rng.choice(list("xyz"))
    return lambda design: (
        3 * (design["e"] == best) - slopes @ ([design[name] for name in "abcd"] - peak) ** 2 - 3
    )


@pytest.mark.slow
@pytest.mark.parametrize("strategy", sorted(set(STRATEGIES) - {"random", "grid", "darts", "enas"}))
def test_each_learning_strategy_beats_random_search_over_many_seeds(strategy):
    def bests(name):
        for seed in range(20 if STRATEGIES[strategy].is_papers else 60):  # the meta-GNN is slow
            study, score = Study(HILL, name, 40, seed), landscape(seed)
            yield max(map(score, climb(study, 40, score)))

    leads = np.subtract([*bests(strategy)], [*bests("random")])
    lead, error = leads.mean(), leads.std(ddof=1) / len(leads) ** 0.5
    print(f"{strategy} leads by {lead:.1f} ± {error:.1f}")
    assert lead > 2 * error


def test_the_default_strategy_beats_random_search():
    def mean_best(name):
        return np.mean([max(map(height, climb(Study(HILL, name, 20, s), 20))) for s in range(10)])

    assert mean_best("falcon") > mean_best("random") + 1


def test_a_grid_covers_its_space_and_any_start_of_it_varies_every_dimension():
    designs = climb(Study(HILL, "grid", 20), 20)
    assert all(len({design[name] for design in designs}) >= 3 for name in "abcde")
    space = Space.from_dict(POOLED)
    assert len({str(space.checked(space.decode(space.census.at(n)))) for n in range(5)}) == 5


def test_a_supernets_favourites_come_first():
    beliefs = {name: [0.01, 0.01, 0.01, 0.01, 0.95, 0.01] for name in "abcd"} | {
        "e": [0.1, 0.6, 0.3]
    }
    designs = climb(search.Study(HILL, "darts", 3, beliefs=beliefs), 3)
    assert designs == [dict.fromkeys("abcd", 4) | {"e": value} for value in "yzx"]
    with pytest.raises(SpaceError, match="need a data set"):
        search.Study(HILL, "enas")


def test_a_budget_above_the_space_is_refused():
    with pytest.raises(SpaceError, match="has 5 designs"):
        Study(Space.from_dict(POOLED), budget=6)


def test_a_result_may_be_repeated_but_not_changed():
    study = Study(HILL, "random")
    trial = study.ask()
    study.tell(trial, 1)
    study.tell(trial, 1)
    with pytest.raises(ValueError, match="another score"):
        study.tell(trial, 2)
