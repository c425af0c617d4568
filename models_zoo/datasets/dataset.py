"""Examples with their targets, split and metric: all that a search needs of the data, frozen."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets.graphs import Graphs, Indices
from models_zoo.datasets.images import Images
from models_zoo.datasets.options import DataOptions
from models_zoo.datasets.splits import UNLABELLED, Split

Inputs = Graphs | Images
Owner = Literal["node", "edge", "graph", "image"]
Kind = Literal["number", "category", "vector", "tags", "text", "empty"]


@dataclass(frozen=True)
class Targets:
    values: NDArray[np.float64]
    """A column for each target: class numbers or quantities, and NaN where there is no label."""
    names: list[str]
    classes: list[str]
    """Shared by all targets. Empty in regression."""

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return np.isfinite(self.values).sum(axis=1) > 0

    def vary_among(self, examples: Indices) -> NDArray[np.bool_]:
        """For each target, whether those examples have more than one value of it."""
        return np.fmax.reduce(self.values[examples]) > np.fmin.reduce(self.values[examples])

    @property
    def strata(self) -> NDArray[np.int64]:
        """What a split keeps in proportion: the class or, of many targets, the rarest positive."""
        if not self.classes:
            strata = np.zeros(len(self.values))
        elif len(self.names) == 1:
            strata = self.values[:, 0]
        else:
            positive = self.values == 1
            rarest = (positive / positive.sum(axis=0).clip(1)).argmax(axis=1)
            strata = np.where(positive.any(axis=1), rarest + 1, 0)
        return np.where(self.labelled, strata, UNLABELLED).astype(np.int64)


@dataclass(frozen=True)
class Column:
    owner: Owner
    name: str
    kind: Kind
    width: int = 1


@dataclass(frozen=True)
class Schema:
    """How the file was read, so that new data is read alike."""

    options: DataOptions = field(default_factory=DataOptions)
    features: list[Column] = field(default_factory=list)
    molecules: bool = False


@dataclass(frozen=True)
class Findings:
    """What reading has found out, for the report. It is not stored with the arrays."""

    split: str = ""
    splits: list[str] = field(default_factory=list)
    """Those that need no column."""
    columns: list[dict[str, str]] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)
    leaks: list[dict[str, Any]] = field(default_factory=list)
    identities: Indices | None = None
    """Equal for examples that are the same."""
    smiles: list[str] | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Dataset:
    inputs: Inputs
    ids: NDArray[np.str_]
    targets: Targets
    split: Split
    metric: str
    schema: Schema = field(default_factory=Schema)
    findings: Findings = field(default_factory=Findings)

    @property
    def task(self) -> str:
        return f"{self.inputs.level}-{'classification' if self.targets.classes else 'regression'}"

    @property
    def kind(self) -> str:
        """Each kind has its own default space."""
        return "molecule" if self.schema.molecules else self.inputs.level

    def part(self, part: int) -> Indices:
        return np.flatnonzero(self.split == part)
