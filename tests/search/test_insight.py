import numpy as np
import pytest

from search import Space, SpaceError, Study
from search.graph import nearest
from search.insight import effects, importance, network
from search.insight.narrowing import narrowed
from tests.search.test_space import POOLED

SPACE = Space.from_dict(
    {
        "dimensions": {name: {"ordered": [1, 2, 3, 4]} for name in "abc"}
        | {name: {"choice": [f"{name}{n}" for n in range(3)]} for name in "def"}
        | {name: {"range": [0, 1]} for name in "gh"}
        | {"i": {"choice": [True, False]}, "fixed": {"choice": [7]}}
    }
)


def planted(design):
    return design["b"] / 3 + (design["e"] == "e1")


def searched(score, seed, strategy="falcon", trials=30, noise=0.1):
    study, rng = Study(SPACE, strategy, trials, seed), np.random.default_rng(seed)
    for _ in range(trials):
        trial = study.ask()
        study.tell(trial, score(trial.design) + noise * rng.normal())
    return [t.design for t in study.trials], np.array([t.score for t in study.trials])


@pytest.mark.parametrize("strategy", ["falcon", "random"])
@pytest.mark.parametrize("seed", range(3))
def test_two_planted_dimensions_rank_first_and_alone_are_claimed(strategy, seed):
    results = searched(planted, seed, strategy)
    history = importance.history(SPACE, *results)
    assert set(sorted(history[30], key=history[30].get)[-2:]) == {"b", "e"}
    assert all(sum(shares.values()) == pytest.approx(1) for shares in history.values())
    assert history[30]["fixed"] == 0
    found, interaction = effects.analysed(SPACE, *results)
    claimed = {effect.dimension for effect in found if effect.is_clear}
    # A search that learns tries bad values too seldom to prove every effect.
    assert claimed == {"b", "e"} if strategy == "random" else claimed <= {"b", "e"}
    assert interaction is None


@pytest.mark.parametrize("strategy", ["falcon", "random"])
def test_nothing_is_claimed_of_pure_noise(strategy):
    for seed in range(6):
        designs, scores = searched(lambda design: 0, seed, strategy)
        for shaped in (scores, -np.exp(30 * scores), np.minimum(scores, -0.1)):  # disasters; ties
            found, interaction = effects.analysed(SPACE, designs, shaped)
            assert not any(effect.is_clear for effect in found)
            assert interaction is None


def test_intervals_hold_the_true_gains():
    truth, held = {"e0": -1 / 3, "e1": 2 / 3, "e2": -1 / 3}, []
    for seed in range(10):
        found, _ = effects.analysed(SPACE, *searched(planted, seed, "random", 40))
        levels = next(effect.levels for effect in found if effect.dimension == "e")
        held += [abs(level.gain - truth[level.label]) < level.margin < 0.1 for level in levels]
    assert np.mean(held) > 0.85


def test_an_interaction_is_found_and_sized():
    def score(design):
        return (design["d"] == "d2") * (1 if design["i"] else -0.5)

    interaction = effects.analysed(SPACE, *searched(score, 0, "random", 60))[1]
    assert {interaction.values, interaction.other_values} == {"d2", "true"}
    assert interaction.within - interaction.elsewhere == pytest.approx(1.5, abs=0.2)


@pytest.mark.parametrize("scores", [[], [1, 2, 3], [0.5] * 12])
def test_few_or_equal_results_say_nothing(scores):
    designs = searched(planted, 0, "random", 12)[0][: len(scores)]
    assert importance.history(SPACE, designs, np.array(scores)) == {}
    assert effects.analysed(SPACE, designs, np.array(scores)) == ([], None)


def test_the_meta_gnn_maps_good_designs_together_and_explains_by_what_matters():
    designs, scores = searched(planted, 0, "random", 80)
    points = network.mapped(SPACE, designs, scores)
    places = np.array([(point.x, point.y) for point in points[:80]])
    closest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    assert np.corrcoef(scores, scores[closest])[0, 1] > 0.7
    assert [point.result for point in points] == [*range(80), *[None] * network.UNEXPLORED]
    predicted, shares = network.explained(SPACE, designs, scores, designs[scores.argmax()])
    assert predicted > np.quantile(scores, 0.75)
    assert set(sorted(shares, key=shares.get)[-2:]) == {"b", "e"}


@pytest.mark.parametrize("strategy", ["falcon", "falcon-lp"])
def test_a_proposal_predicts_in_the_units_of_the_scores(strategy):
    study = Study(SPACE, strategy, 24)
    for _ in range(24):
        trial = study.ask()
        study.tell(trial, 1000 + 50 * planted(trial.design))
    assert study.trials[0].proposal.basis == "chance"
    assert np.median([abs(t.proposal.predicted - t.score) for t in study.trials[-8:]]) < 15
    asked = [trial.design for trial in study.trials]
    assert [design in asked for design, _ in trial.proposal.candidates] == [False] * 6


def test_the_nearest_design_differs_in_the_fewest_dimensions_and_then_steps():
    design = searched(planted, 0, trials=1)[0][0] | {"a": 1, "b": 1}
    others = [design | {"a": 2, "b": 2}, design | {"a": 4}, design | {"a": 2}]
    assert nearest(SPACE, [design], others) == [2]
    assert nearest(SPACE, [design], []) == [None]


def test_a_narrowed_space_holds_the_best_designs_and_little_else():
    designs, scores = searched(planted, 0)
    ranked = [designs[n] for n in np.argsort(-scores)]
    space = narrowed(SPACE, ranked)
    assert [space.checked(design) for design in ranked[:6]] == ranked[:6]
    assert space.to_dict()["dimensions"]["e"] == {"choice": ["e1"]}
    unpooled = Space.from_dict(POOLED).checked({"layers": 2, "pooling": "none", "loop": 2})
    assert narrowed(Space.from_dict(POOLED), [unpooled]).size == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"a": 5}, "one of 1, 2"), ({"g": "x"}, "from 0 to 1"), ({"z": 1}, "no dimension 'z'")],
)
def test_a_design_outside_the_space_is_refused(change, cause):
    with pytest.raises(SpaceError, match=cause):
        SPACE.checked(searched(planted, 0, trials=1)[0][0] | change)


def test_a_design_that_breaks_a_rule_is_refused():
    with pytest.raises(SpaceError, match="breaks the rule"):
        Space.from_dict(POOLED).checked({"layers": 2, "pooling": "topk", "loop": 4})
