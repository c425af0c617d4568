import numpy as np
from scipy.special import ndtri

from search.belief.embedding import Array


def normalised(scores: Array) -> Array:
    """To mean zero and variance one. A failure, NaN, counts as the worst score.

    The better half keep their distances. The worse half go by rank, so that a few disasters do not
    flatten the differences that matter (as in Vizier; Song et al. 2024).
    """
    scores = np.nan_to_num(scores, nan=np.nanmin(scores))
    lead = scores - np.median(scores)
    lead /= abs(lead).max() or 1  # or squares could overflow
    spread = np.sqrt(np.square(lead[lead >= 0]).mean()) or 1
    ordered = np.sort(scores)  # scipy.stats would take most of a second to import
    ranks = (ordered.searchsorted(scores) + ordered.searchsorted(scores, "right")) / 2
    values = np.where(lead >= 0, lead / spread, ndtri(ranks / len(scores)))
    return (values - values.mean()) / (values.std() or 1)


def restored(values: Array, targets: Array, scores: Array) -> Array:
    """Normalised values as scores again. Past the best, the better half's slope goes on."""
    scores, targets = np.sort(np.nan_to_num(scores, nan=np.nanmin(scores))), np.sort(targets)
    middle = len(scores) // 2
    slope = (scores[-1] - scores[middle]) / (targets[-1] - targets[middle] or 1)
    return np.interp(values, targets, scores) + slope * (values - targets[-1]).clip(0)
