"""A data set as plain arrays on disk, so that an upload is parsed only once."""

import json
import struct
from hashlib import file_digest
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from pydantic import TypeAdapter
from scipy.sparse import csr_array

from models_zoo.datasets.dataset import Dataset, Inputs, Schema, Targets
from models_zoo.datasets.graphs import Attributes, Graphs, Links
from models_zoo.datasets.images import Images
from models_zoo.datasets.splits import UNLABELLED

FORMAT_VERSION = 2
CSR_PARTS = ("data", "indices", "indptr", "shape")
SCHEMA = TypeAdapter(Schema)


def save(dataset: Dataset, path: Path) -> dict[str, Any]:
    """Returns the file's `digest` and `arrays_size`. The same data gives the same file."""
    inputs = dataset.inputs
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "level": inputs.level,
        "metric": dataset.metric,
        "split": dataset.split,
        "id_list": json.dumps(dataset.ids.tolist()).encode(),  # an array would pad to the longest
        "targets": dataset.targets.values,
        "target_names": dataset.targets.names,
        "classes": dataset.targets.classes,
        "schema": SCHEMA.dump_json(dataset.schema),
    }
    if smiles := dataset.findings.smiles:
        arrays["smiles"] = json.dumps(smiles).encode()
    if isinstance(inputs, Images):
        arrays["pixels"] = inputs.pixels
    else:
        links = inputs.links
        arrays |= {"starts": inputs.starts, "indptr": links.indptr, "indices": links.indices}
        owners = {"node": inputs.nodes, "edge": links.attributes, "graph": inputs.extras}
        for owner, attributes in (owners | {"descriptor": inputs.descriptors}).items():
            arrays |= _flattened(owner, attributes) if attributes else {}
    with path.open("wb") as stream:
        np.savez(stream, **arrays)
    return {"digest": digest_of(path), "arrays_size": path.stat().st_size}


def digest_of(path: Path) -> str:
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()


def load(path: Path) -> Dataset:
    with np.load(path, allow_pickle=False) as arrays:
        classes = arrays["classes"].tolist()
        if arrays["format_version"] == 1:
            labels = np.where(arrays["labels"] == UNLABELLED, np.nan, arrays["labels"])
            targets, schema = Targets(labels[:, None], ["label"], classes), Schema()
            ids = arrays["ids"]
        else:
            targets = Targets(arrays["targets"], arrays["target_names"].tolist(), classes)
            schema = SCHEMA.validate_json(arrays["schema"].item())
            ids = np.array(json.loads(arrays["id_list"].item()), object)
        split, metric = arrays["split"], arrays["metric"].item()
        return Dataset(_inputs(arrays, path), ids, targets, split, metric, schema)


def load_smiles(path: Path) -> list[str]:
    """Apart, as training needs none. Empty if the file has none."""
    with np.load(path, allow_pickle=False) as arrays:
        return json.loads(arrays["smiles"].item()) if "smiles" in arrays else []


def _flattened(owner: str, attributes: Attributes) -> dict[str, Any]:
    arrays: dict[str, Any] = {f"{owner}_categories": attributes.categories}
    for prefix, matrix in ((owner, attributes.numbers), (f"{owner}_tags", attributes.tags)):
        if isinstance(matrix, csr_array):
            arrays |= {f"{prefix}_{part}": getattr(matrix, part) for part in CSR_PARTS}
        elif matrix is not None:
            arrays[f"{prefix}_numbers"] = matrix
    return arrays


def _inputs(arrays: Any, path: Path) -> Inputs:
    def matrix(prefix: str) -> Any:
        if f"{prefix}_indptr" not in arrays:
            return arrays.get(f"{prefix}_numbers")
        *parts, shape = (arrays[f"{prefix}_{part}"] for part in CSR_PARTS)
        return csr_array(tuple(parts), shape=tuple(shape))

    def attributes(owner: str) -> Attributes:
        return Attributes(matrix(owner), arrays[f"{owner}_categories"], matrix(f"{owner}_tags"))

    if (level := arrays["level"].item()) == Images.level:
        return Images(_mapped(path, "pixels.npy"))
    links = Links(arrays["indptr"], arrays["indices"], attributes("edge"))
    wholes = (
        attributes(o) if f"{o}_categories" in arrays else None for o in ("graph", "descriptor")
    )
    return Graphs(level, arrays["starts"], attributes("node"), links, *wholes)


def _mapped(path: Path, name: str) -> np.ndarray:
    """Training processes then share one copy, which need not fit in memory."""
    with ZipFile(path) as archive, path.open("rb") as stream:
        stream.seek(archive.getinfo(name).header_offset + 26)  # to the lengths of name and extras
        stream.seek(sum(struct.unpack("<HH", stream.read(4))), 1)
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        return np.memmap(path, dtype, "r", stream.tell(), shape)
