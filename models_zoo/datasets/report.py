"""What a user is told about a data set."""

from typing import Any

import numpy as np

from models_zoo.datasets.dataset import Dataset
from models_zoo.datasets.graphs import UNLABELLED
from models_zoo.datasets.splits import PARTS, TRAIN, UNUSED
from models_zoo.errors import some


def report(dataset: Dataset) -> dict[str, Any]:
    graphs = dataset.graphs
    counts = {
        name: np.bincount(graphs.labels[dataset.split == part], minlength=len(graphs.classes))
        for name, part in PARTS.items()
    }
    return {
        "task": dataset.task,
        "graphs": len(graphs.starts) - 1,
        "nodes": int(graphs.starts[-1]),
        "edges": len(graphs.links.indices) // 2,
        "features": graphs.nodes.width,
        "edge_features": graphs.links.attributes.width,
        "examples": int(np.sum(graphs.labels != UNLABELLED)),
        "classes": len(graphs.classes),
        "skipped": 0,
        "metric": dataset.metric,
        "split": {name: int(count.sum()) for name, count in counts.items()},
        "class_counts": [
            {"label": label} | {name: int(count[number]) for name, count in counts.items()}
            for number, label in enumerate(graphs.classes)
        ],
        "warnings": _warnings(dataset),
    }


def _warnings(dataset: Dataset) -> list[str]:
    graphs, warnings = dataset.graphs, []
    labelled, names = graphs.labels != UNLABELLED, np.array(graphs.classes)
    sizes = np.bincount(graphs.labels[labelled], minlength=len(names))
    trained = np.isin(np.arange(len(names)), graphs.labels[dataset.split == TRAIN])
    if unlabelled := np.sum(~labelled):
        warnings.append(f"{unlabelled:,} {graphs.level}s have no label, and count in no score.")
    if unused := np.sum(labelled & (dataset.split == UNUSED)):
        warnings.append(f"{unused:,} labelled {graphs.level}s are in no part of the split.")
    if len(rare := names[(sizes > 0) & (sizes < len(PARTS))]):
        warnings.append(f"Classes too small to be in every part of the split: {some(rare)}.")
    if len(unseen := names[(sizes > 0) & ~trained]):
        warnings.append(f"Classes that the training part lacks: {some(unseen)}.")
    if not graphs.nodes.width:
        warnings.append("The nodes have no features, so features are made from their degrees.")
    if not len(graphs.links.indices):
        warnings.append("There are no edges.")
    if graphs.level == "graph" and (empty := np.sum(np.diff(graphs.starts) == 0)):
        warnings.append(f"{empty:,} graphs have no nodes.")
    return warnings
