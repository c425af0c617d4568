import math

import numpy as np
import pytest

from search import Space, Study, Trial
from search.course import FOLDS
from search.halving import Halving, Hyperband
from search.schedule import Thrifty, training_seed
from search.study import Exhausted

WIDTHS = Space.from_dict(
    {"dimensions": {"width": {"range": [8, 512], "log": True}, "lr": {"range": [0, 1]}}}
)


def scored(*marks, **more):
    return [Trial(n, {}, True, each[-1], marks=each, **more) for n, each in enumerate(marks)]


def test_a_bar_is_the_median_of_those_that_got_there():
    earlier = scored([0.5, 0.8], [0.1], [0.7, 0.9], [0.2])
    assert Thrifty(30, 1, 16).warmup(earlier).bars == {4: 0.35, 8: -math.inf}


def test_bars_ignore_the_trials_that_may_still_be_training():
    earlier = scored([0.1], [0.2], [0.3], [0.9], [0.9])
    assert Thrifty(30, 2, 16).warmup(earlier).bars[4] == 0.2


def test_finalists_resume_unless_they_stalled_and_the_best_two_are_rerun():
    trials = scored([0.1], [0.9], [0.8], [0.7])
    trials[1].stalled = True
    assert Thrifty(30).finals(trials) == [(2, 0), (3, 0), (1, 1), (2, 1), (1, 2), (2, 2)]
    assert Thrifty(30, reruns=False).finals(trials) == [(2, 0), (3, 0)]
    assert len({training_seed(0, 1, rerun) for rerun in range(3)}) == 3


def test_on_small_data_the_reruns_go_through_the_folds():
    schedule = Thrifty(10, is_small=True)
    folds = [schedule.final(rerun).fold for _, rerun in schedule.finals(scored([0.5]))]
    assert folds == [None, *range(FOLDS)]


@pytest.mark.parametrize("strategy", ["falcon", "random", "falcon-paper"])
def test_a_design_that_is_not_admitted_costs_no_trial(strategy):
    study = Study(WIDTHS, strategy, budget=5)
    for _ in range(5):
        trial = study.ask(lambda design: design["width"] < 30)
        study.tell(trial, trial.design["width"])
    assert [trial.number for trial in study.trials if trial.design["width"] < 30] == [*range(5)]


def test_asking_ends_when_nothing_is_admitted():
    with pytest.raises(Exhausted, match="limits"):
        Study(WIDTHS).ask(lambda design: False)


@pytest.mark.parametrize(("gain", "goes_wide"), [(0, False), (1, True)])
def test_a_heavy_choice_must_earn_its_cost(gain, goes_wide):
    study = Study(WIDTHS, cost=lambda design: design["width"])
    for _ in range(30):
        trial = study.ask()
        study.tell(trial, gain * math.log2(trial.design["width"]) - abs(trial.design["lr"] - 0.4))
    width = np.median([trial.design["width"] for trial in study.trials[10:]])
    assert width > 200 if goes_wide else width < 40


def test_halving_lets_the_best_third_pass_each_rung():
    earlier = [Trial(n, {}, True, n, marks=[n, n][: 1 + (n > 4)]) for n in range(8)]
    course = Halving(30, full_epochs=81).warmup(earlier)
    assert (course.epochs, course.bars) == (81, {3: 5, 9: 7, 27: -math.inf, 81: -math.inf})
    assert Halving(30).finals(earlier) == []


def test_hyperband_spares_its_brackets_ever_more_rungs():
    schedule = Hyperband(98, full_epochs=81)
    earlier = [Trial(n, {}, True, 1, marks=[1] * 4) for n in range(98)]
    first_bars = [list(schedule.warmup(earlier[:n]).bars.values()).count(1) for n in range(49, 98)]
    assert [first_bars.count(rungs) for rungs in (3, 2, 1, 0)] == [27, 12, 6, 4]
