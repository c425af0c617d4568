"""A data set as plain arrays on disk, so that an upload is parsed only once."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from models_zoo.datasets.dataset import Dataset
from models_zoo.datasets.graphs import Attributes, Graphs, Links

FORMAT_VERSION = 1
CSR_PARTS = ("data", "indices", "indptr")


def save(dataset: Dataset, path: Path) -> None:
    graphs = dataset.graphs
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "level": graphs.level,
        "metric": dataset.metric,
        "split": dataset.split,
        "starts": graphs.starts,
        "indptr": graphs.links.indptr,
        "indices": graphs.links.indices,
        "ids": graphs.ids,
        "labels": graphs.labels,
        "classes": graphs.classes,
    }
    for owner, attributes in (("node", graphs.nodes), ("edge", graphs.links.attributes)):
        arrays[f"{owner}_categories"] = attributes.categories
        if isinstance(numbers := attributes.numbers, csr_array):
            arrays |= {f"{owner}_{part}": getattr(numbers, part) for part in (*CSR_PARTS, "shape")}
        else:
            arrays[f"{owner}_numbers"] = numbers
    with path.open("wb") as stream:
        np.savez(stream, **arrays)


def load(path: Path) -> Dataset:
    with np.load(path, allow_pickle=False) as arrays:

        def attributes(owner: str) -> Attributes:
            numbers = arrays.get(f"{owner}_numbers")
            if numbers is None:
                data, indices, indptr = (arrays[f"{owner}_{part}"] for part in CSR_PARTS)
                numbers = csr_array((data, indices, indptr), shape=tuple(arrays[f"{owner}_shape"]))
            return Attributes(numbers, arrays[f"{owner}_categories"])

        graphs = Graphs(
            level=arrays["level"].item(),
            starts=arrays["starts"],
            nodes=attributes("node"),
            links=Links(arrays["indptr"], arrays["indices"], attributes("edge")),
            ids=arrays["ids"],
            labels=arrays["labels"],
            classes=arrays["classes"].tolist(),
        )
        return Dataset(graphs, arrays["split"], arrays["metric"].item())
