"""CPU loops that torch has no fast form of. Sizes are arguments, so one compilation serves all."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Array = NDArray[Any]

# Full fast-math would assume that there is no NaN, and hide a diverging design.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "arcp"}, "error_model": "numpy"}
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

inlined: Decorator = numba.njit(inline="always", **_OPTIONS)
serial: Decorator = numba.njit(cache=True, nogil=True, **_OPTIONS)
summing: Decorator = numba.njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
"""May add in any order, without which a sum does not vectorise."""
parallel: Decorator = numba.njit(cache=True, nogil=True, parallel=True, **_OPTIONS)


def applies_to(x: Tensor) -> bool:
    """Any other tensor takes the same operation as written in torch."""
    return x.is_cpu and x.dtype == torch.float32


def array(tensor: Tensor) -> Array:
    return np.ascontiguousarray(tensor.detach().numpy())
