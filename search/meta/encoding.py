"""The design encoder."""

import numpy as np
from numpy.typing import NDArray

from search.constraints import Codes
from search.dimensions import Dimension
from search.space import Space


def design_features(space: Space, codes: Codes) -> NDArray[np.float32]:
    """Ordered dimensions scaled to [0, 1] and choices one-hot, side by side."""
    blocks = [_table(axis)[codes[:, column]] for column, axis in enumerate(space.axes)]
    return np.concatenate(blocks, axis=1)


def feature_owners(space: Space) -> list[int]:
    """The dimension of each feature."""
    return [column for column, axis in enumerate(space.axes) for _ in _table(axis).T]


def _table(axis: Dimension) -> NDArray[np.float32]:
    """A row of features for each value, and a last one of zeros for an absent dimension."""
    if axis.kind == "choice":
        table = np.eye(len(axis.values))
    else:
        by_value = axis.numeric and not axis.log
        levels = np.array(axis.values, float) if by_value else np.arange(len(axis.values))
        table = ((levels - levels.min()) / (np.ptp(levels) or 1))[:, None]
        if axis.when:  # or the first value would look like absence
            table = np.pad(table, ((0, 0), (0, 1)), constant_values=1)
    return np.pad(table, ((0, 1), (0, 0))).astype(np.float32)
