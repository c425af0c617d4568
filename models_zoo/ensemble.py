"""Which of the finalists' trainings make up the delivered model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models_zoo.blueprints import blueprint_type
from models_zoo.limits import Limits
from models_zoo.metrics import Array
from models_zoo.nn.base import Weights
from models_zoo.training import Trainer
from search import Design


@dataclass(frozen=True)
class Member:
    trial: int
    design: Design
    weights: Weights


def chosen(
    trainer: Trainer, best: Member, others: Sequence[Sequence[Member]], limits: Limits
) -> list[Member]:
    """The best checkpoint, joined by one finalist's trainings after another, within the limits.

    They join unless validation is then worse by more than two standard errors. It chose the best
    checkpoint, and so flatters it: to ask for a gain would turn away most good ensembles.
    """
    if not others:
        return [best]
    blueprint_of, answers = blueprint_type(trainer.inputs.level).of, trainer.validation_answers

    def outputs(member: Member) -> Array:
        return trainer.outputs(blueprint_of(member.design), member.weights, trainer.validation)

    def errors(opinions: list[Array]) -> Array:
        return trainer.objective.squared_errors(answers, np.mean(opinions, axis=0))

    members, opinions, used = (
        [best],
        [outputs(best)],
        limits.share(trainer, blueprint_of(best.design)),
    )
    for group in others:
        each = limits.share(trainer, blueprint_of(group[0].design))
        fitting = [member for n, member in enumerate(group, 1) if (used + n * each <= 1).all()]
        joined = opinions + list(map(outputs, fitting))
        changes = errors(joined) - errors(opinions)
        if changes.mean() <= 2 * changes.std() / len(changes) ** 0.5:
            members, opinions, used = members + fitting, joined, used + len(fitting) * each
    return members
