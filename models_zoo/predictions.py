"""The rows and columns of predictions.csv."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models_zoo.manifest import Manifest
from models_zoo.metrics import Array


@np.errstate(invalid="ignore", over="ignore")  # such examples are reported by their callers
def consensus(opinions: Iterable[Array]) -> tuple[Array, Array]:
    """Their mean and variance, in one pass (Welford 1962)."""
    mean, squares, count = np.zeros(()), np.zeros(()), 0
    for count, opinion in enumerate(opinions, 1):
        change = opinion - mean
        mean = mean + change / count
        squares = squares + change * (opinion - mean)
    return mean, squares / count


def as_table(
    manifest: Manifest, ids: NDArray[np.str_], opinions: Iterable[Array], errors: dict[int, str]
) -> pd.DataFrame:
    """An example with an error keeps its row, and has nothing else in it."""
    (found, variance), causes = consensus(opinions), np.full(len(ids), "", object)
    causes[~np.isfinite(found).all(axis=(1, 2))] = "The features are too large to compute with."
    causes[list(errors)] = list(errors.values())
    found = np.where((causes == "")[:, None, None], found, np.nan)
    if manifest.labels:
        each, more = _classes(manifest, found)
    else:
        typical = np.nan_to_num(np.array(manifest.typical_errors or [0], float))
        uncertainty = np.sqrt(variance[..., 0] + typical**2).mean(axis=1)
        each, more = found[..., 0], {"uncertainty": np.where(causes == "", uncertainty, np.nan)}
    columns: dict[str, Any] = {"id": ids, "prediction": each[:, 0]}
    if len(manifest.targets) > 1:
        columns["prediction"] = np.where(causes == "", [";".join(map(str, r)) for r in each], "")
        columns |= {f"prediction_{name}": each[:, n] for n, name in enumerate(manifest.targets)}
    return pd.DataFrame(columns | more | {"error": causes.astype(str)})


def _classes(manifest: Manifest, found: Array) -> tuple[np.ndarray, dict[str, Array]]:
    each = np.where(np.isnan(found[..., 0]), "", np.array(manifest.labels)[found.argmax(axis=2)])
    if len(manifest.targets) == 1:
        chances = zip(manifest.labels, found[:, 0].T, strict=True)
    else:
        chances = zip(manifest.targets, found[:, :, -1].T, strict=True)
    columns = {f"probability_{name}": column for name, column in chances}
    return each, columns | {"uncertainty": (1 - found.max(axis=2)).mean(axis=1)}
