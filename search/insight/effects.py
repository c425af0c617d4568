"""What each choice does to the score, and what of that is more than chance.

A search tries good choices together, so plain means would credit each with the others' merits.
Every effect is therefore adjusted for the dimensions that seem to matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtrit

from search.belief.embedding import Array
from search.dimensions import Design
from search.insight.factors import Factor
from search.insight.significance import LEAST_FREEDOM, basis, beyond, clearest
from search.space import Space

RISK = 0.005
"""That one test finds something in pure noise. Three are made."""
LEAST_RESULTS, MAX_RESULTS = 8, 1000
LEAST_CELL = 3
MAX_SPLITS = 40


@dataclass(frozen=True)
class Level:
    label: str
    trials: int
    gain: float
    """Over the mean of the dimension's levels."""
    margin: float
    """Half of its 95% interval."""


@dataclass(frozen=True)
class Effect:
    dimension: str
    levels: list[Level]
    is_clear: bool


@dataclass(frozen=True)
class Interaction:
    """What a dimension's values gain where another has certain values, and elsewhere."""

    dimension: str
    values: str
    other: str
    other_values: str
    within: float
    elsewhere: float


def analysed(
    space: Space, designs: Sequence[Design], scores: Array
) -> tuple[list[Effect], Interaction | None]:
    """The clear effects come first."""
    stride = len(scores) // (MAX_RESULTS + 1) + 1
    designs, scores = designs[::stride], scores[::stride]
    if len(scores) < LEAST_RESULTS or not np.ptp(scores):
        return [], None
    factors = [f for f in (Factor(d, designs) for d in space.dimensions) if len(f.labels) > 1]
    # Disasters drown the lesser effects, unless they are themselves the effect of a choice.
    readings = [(each, *_selected(factors, each)) for each in (_tamed(scores), scores)]
    tamed, suspects, clear = max(readings, key=lambda reading: len(reading[2]))
    factors = clear + [factor for factor in factors if factor not in clear]
    effects = [
        Effect(factor.name, levels, factor in clear)
        for factor in factors
        if (levels := _levels(factor, [other for other in suspects if other is not factor], tamed))
    ]
    return effects, _interaction(factors, suspects, scores, tamed)


def _tamed(scores: Array) -> Array:
    """With the worst drawn in to Tukey's outer fence."""
    low, high = np.quantile(scores, (0.25, 0.75))
    return scores.clip(low - 3 * (high - low)) if high > low else scores


def _known(factors: Sequence[Factor], count: int) -> Array:
    columns = [each for factor in factors for each in factor.shapes]
    return basis(np.column_stack([np.ones(count), *columns]))


def _selected(factors: list[Factor], scores: Array) -> tuple[list[Factor], list[Factor]]:
    """Those that add to the ones before them, and of these, those that none could stand in for."""

    def best(among: list[Factor], given: list[Factor]) -> tuple[Factor, float]:
        owners = [factor for factor in among for _ in factor.shapes]
        terms = [(shape[:, :0], shape) for factor in among for shape in factor.shapes]
        place, chance = clearest(_known(given, len(scores)), terms, scores)
        return owners[place], chance

    def stands(factor: Factor) -> bool:
        others = [other for other in chosen if other is not factor]
        rivals = [rival for rival in factors if rival is not factor]
        return all(best([factor], [*others, rival])[1] <= 2 * RISK for rival in rivals)

    chosen = list[Factor]()
    while rest := [factor for factor in factors if factor not in chosen]:
        factor, chance = best(rest, chosen)
        if chance > RISK:
            break
        chosen.append(factor)
    return chosen, list(filter(stands, chosen))


def _levels(factor: Factor, others: list[Factor], scores: Array) -> list[Level]:
    """Empty if the results cannot tell the levels from the other dimensions'."""
    known, count = _known(others, len(scores)), len(factor.labels)
    columns, left = beyond(known, factor.levels), beyond(known, scores)
    freedom = len(scores) - known.shape[1] - count + 1
    if freedom < LEAST_FREEDOM or basis(columns).shape[1] < count - 1:
        return []
    inverse = np.linalg.pinv(columns, rtol=1e-9)  # the least coefficients, which sum to zero
    gains = inverse @ left
    variances = np.square(left - columns @ gains).sum() / freedom * np.square(inverse).sum(axis=1)
    margins = stdtrit(freedom, 0.975) * np.sqrt(variances)
    rows = zip(factor.labels, factor.counts, gains.tolist(), margins.tolist(), strict=True)
    return [Level(*row) for row in rows]


def _interaction(
    factors: list[Factor], suspects: list[Factor], scores: Array, tamed: Array
) -> Interaction | None:
    """It must show in the true scores too, as taming them can make one."""
    splits = [split for factor in factors for split in factor.splits][:MAX_SPLITS]
    pairs = [
        (a, b)
        for a, b in combinations(splits, 2)
        if np.bincount((2 * a.holds + b.holds).astype(int), minlength=4).min() >= LEAST_CELL
    ]
    terms = [(np.column_stack([a.holds, b.holds]), (a.holds * b.holds)[:, None]) for a, b in pairs]
    place, chance = clearest(known := _known(suspects, len(scores)), terms, tamed)
    if chance > RISK or clearest(known, terms[place : place + 1], scores)[1] > RISK:
        return None
    first, second = pairs[place]
    others = _known(
        [f for f in suspects if f.name not in (first.dimension, second.dimension)], len(scores)
    )
    columns = beyond(others, np.hstack(terms[place]))
    alone, _, together = np.linalg.lstsq(columns, beyond(others, scores))[0].tolist()
    return Interaction(*first[:2], *second[:2], alone + together, alone)
