"""The rows and columns of predictions.csv."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models_zoo.manifest import Manifest
from models_zoo.metrics import Array


def as_table(
    manifest: Manifest, ids: NDArray[np.str_], found: Array, errors: dict[int, str]
) -> pd.DataFrame:
    """An example with an error keeps its row, and has nothing else in it."""
    causes = np.full(len(ids), "", object)
    causes[~np.isfinite(found).all(axis=(1, 2))] = "The features are too large to compute with."
    causes[list(errors)] = list(errors.values())
    found = np.where((causes == "")[:, None, None], found, np.nan)
    each, more = (_classes if manifest.labels else _quantities)(manifest, found)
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


def _quantities(manifest: Manifest, found: Array) -> tuple[np.ndarray, dict[str, Array]]:
    typical = np.nanmean(np.array(manifest.typical_errors, float))
    return found[..., 0], {"uncertainty": np.where(np.isnan(found[:, 0, 0]), np.nan, typical)}
