"""What a reader is asked, and what it answers."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from models_zoo.datasets.dataset import Inputs, Owner
from models_zoo.datasets.graphs import Indices
from models_zoo.datasets.options import DataOptions
from models_zoo.datasets.splits import Split
from models_zoo.datasets.tables.table import Table

LABEL = "label"
"""The name of the target in formats that have no names for columns."""


@dataclass(frozen=True)
class Request:
    options: DataOptions = field(default_factory=DataOptions)
    level: str = ""
    """Set when a model is to predict: the level that it was trained on."""
    molecules: bool = False
    side: int = 0
    """Likewise, whether it takes molecules, and the side of its images."""

    def column(self, table: Table, option: str) -> str | None:
        """The column that the option names. New data need not have the training data's."""
        if not (name := getattr(self.options, option)):
            return None
        return table.find(name) if self.level else table.require(name, option)


@dataclass(frozen=True)
class Source:
    """A file's examples, before its columns are given their roles."""

    inputs: Inputs
    """With the features that the format itself defines."""
    table: Table
    """A row for each example."""
    ids: NDArray[np.str_]
    has_own_ids: bool = True
    """Otherwise `ids` serve only if no column does."""
    keys: list[str] = field(default_factory=list)
    """Columns that hold the structure, and so can be neither target nor feature."""
    targets: list[str] = field(default_factory=list)
    """The columns that the format defines as targets."""
    has_classes: bool = False
    """Whether by the format whole numbers are classes."""
    offers_features: bool = False
    """Whether columns are features unless the user says otherwise."""
    parts: dict[Owner, tuple[Table, Indices]] = field(default_factory=dict)
    """Tables of the examples' nodes and edges, with the row of each node or arc."""
    given: Split | None = None
    default_split: str = "random"
    smiles: list[str] | None = None
    """Canonical, where the examples are molecules."""
    errors: dict[int, str] = field(default_factory=dict)
    """Why the examples at those positions could not be read. They stand there as blanks."""
    warnings: list[str] = field(default_factory=list)


def numbered(count: int, first: int = 0) -> NDArray[np.str_]:
    return np.arange(first, first + count).astype(f"U{len(str(first + count))}")
