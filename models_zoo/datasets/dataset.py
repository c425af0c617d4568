"""Graphs with their split and metric: all that a search needs of the data, frozen."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from models_zoo.datasets import split_file, splits
from models_zoo.datasets.graphs import UNLABELLED, Graphs, Indices
from models_zoo.datasets.readers import read_graphs
from models_zoo.errors import DataError, some
from models_zoo.metrics import METRICS, RANKING_METRICS


@dataclass(frozen=True)
class DataOptions:
    split: str = ""
    """The name of a split. Ignored where there is a split file."""
    split_seed: int = 0
    metric: str = ""
    target: list[str] = field(default_factory=list)
    feature: list[str] = field(default_factory=list)
    id: str = ""


@dataclass(frozen=True)
class Dataset:
    graphs: Graphs
    split: splits.Split
    metric: str

    @property
    def task(self) -> str:
        return f"{self.graphs.level}-classification"

    def part(self, part: int) -> Indices:
        return np.flatnonzero(self.split == part)


def read_dataset(
    path: Path, options: DataOptions | None = None, split_path: Path | None = None
) -> Dataset:
    options = options or DataOptions()
    graphs = read_graphs(path)
    if options.target or options.feature or options.id:
        raise DataError("This format has no named columns: leave target, feature and id unset.")
    present = np.unique(graphs.labels[graphs.labels != UNLABELLED])
    if len(present) < 2:
        held = f"only one class, '{graphs.classes[present[0]]}'" if len(present) else "no labels"
        raise DataError(f"The data has {held}. A classifier needs at least two classes.")
    if split_path:
        given = split_file.read(split_path, graphs.ids)
        split = splits.completed(given, graphs, options.split_seed)
    else:
        split = splits.by_name(options.split or "random", graphs, options.split_seed)
    binary_graphs = graphs.level == "graph" and len(graphs.classes) == 2
    metric = options.metric or ("roc_auc" if binary_graphs else "accuracy")
    if metric not in METRICS:
        raise DataError(f"The metric '{metric}' does not apply here. Use {some(METRICS)}.")
    dataset = Dataset(graphs, split, metric)
    _check_split(dataset, is_random=not split_path and options.split != "given")
    return dataset


def _check_split(dataset: Dataset, is_random: bool) -> None:
    offer = "Add examples, or use a split file." if is_random else "Try the 'random' split."
    names = {splits.TRAIN: "training", splits.VALID: "validation", splits.TEST: "test"}
    for part, name in names.items():
        present = np.unique(dataset.graphs.labels[dataset.split == part])
        if not len(present):
            raise DataError(f"The {name} part of the split has no labelled example. {offer}")
        if len(present) == 1 and (part != splits.TEST or dataset.metric in RANKING_METRICS):
            only = dataset.graphs.classes[present[0]]
            raise DataError(f"The {name} part of the split has only one class, '{only}'. {offer}")
