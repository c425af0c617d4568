"""Where a lone network draws the line between two classes."""

import numpy as np
import torch
from scipy.optimize import brentq
from scipy.special import expit

from models_zoo.blueprints import Blueprint
from models_zoo.metrics import Array
from models_zoo.nn.base import Weights
from models_zoo.training import Trainer

SURE = 40.0
"""Log odds at which a probability rounds to one."""


def centred(trainer: Trainer, blueprint: Blueprint, weights: Weights) -> Weights:
    """With biases at which it expects as many positives as the validation part has.

    A metric that only ranks may favour an epoch that calls every example negative.
    """
    if not trainer.metric.ranks or len(trainer.targets.classes) != 2:
        return weights
    network = trainer.family.network(blueprint)
    network.load_state_dict(weights)
    logits = trainer.family.logits(blueprint, network, trainer.validation).cpu().double().numpy()
    odds = logits[:, 1::2] - logits[:, ::2]
    with torch.no_grad():
        for target in np.flatnonzero(trainer.targets.vary_among(trainer.valid)):
            known = ~np.isnan(answers := trainer.validation_answers[:, target])
            shift = _shift(odds[known, target], answers[known].mean())
            network.output_bias()[2 * target + 1] += shift
    return network.weights()


def _shift(odds: Array, share: float) -> float:
    most = 2 * abs(odds).max() + SURE  # a diverged network's odds would swallow a mere sum
    return float(brentq(lambda shift: expit(odds + shift).mean() - share, -most, most, disp=False))
