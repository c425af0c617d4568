"""How sure a test score is, and whether it beats the baselines."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from models_zoo.manifest import Verdict
from models_zoo.metrics import Array, Metric

RESAMPLES = 1000
LEAST_EXAMPLES = 10
"""Resamples of fewer are too alike to tell two models apart."""
MAX_DRAWN = 5000
"""A resample of a larger test part has this many examples, and its deviation is scaled down."""
SENTENCES = {
    "beats": "It beats the best baseline, {rival}.",
    "ties": "It ties with the best baseline, {rival}: the test part cannot tell them apart.",
    "trails": "It is worse than the best baseline, {rival}.",
}


def verdict(
    metric: Metric, answers: Array, found: Array, baselines: Mapping[str, Array]
) -> Verdict:
    """By the bootstrap, with model and baseline on the same resamples."""
    scores = {name: metric.score(answers, outputs) for name, outputs in baselines.items()}
    scores = dict(sorted(scores.items(), key=lambda item: -metric.sign * item[1]))
    rival, count, rng = next(iter(scores)), len(answers), np.random.default_rng(0)
    whole, drawn = np.array([metric.score(answers, found), scores[rival]]), min(count, MAX_DRAWN)
    resampled = np.array(
        [
            [metric.score(answers[rows], outputs[rows]) for outputs in (found, baselines[rival])]
            for rows in (rng.integers(count, size=drawn) for _ in range(RESAMPLES))
        ]
    )
    own, theirs = (whole + (resampled - whole) * (drawn / count) ** 0.5).T
    low, high = np.nanquantile(own, (0.025, 0.975))
    if metric.task == "classification":  # a test part without a mistake has none in any resample
        low = min(low, 0.025 ** (1 / count))
    least, most = np.nanquantile(metric.sign * (own - theirs), (0.025, 0.975))
    if count < LEAST_EXAMPLES:
        least = most = 0
    outcome: Any = "beats" if least > 0 else "trails" if most < 0 else "ties"
    sentence = SENTENCES[outcome].format(rival=f"{rival} ({scores[rival]:.4g})")
    return Verdict(interval=(low, high), baselines=scores, outcome=outcome, sentence=sentence)
