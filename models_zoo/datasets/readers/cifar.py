"""The batches of CIFAR-10 and CIFAR-100 (Krizhevsky 2009), pickled or binary."""

import re
from typing import Any

import numpy as np
from PIL import Image

from models_zoo.datasets.archive import File
from models_zoo.datasets.images import Images
from models_zoo.datasets.readers import pickles
from models_zoo.datasets.readers.parts import labelled
from models_zoo.datasets.source import Request, Source
from models_zoo.datasets.splits import TEST, TRAIN
from models_zoo.errors import DataError

BATCH = re.compile(r"(data_batch_\d+|test_batch|train|test)(\.bin)?")
NAMES = ("batches.meta", "meta", "batches.meta.txt", "fine_label_names.txt")
SIDE = 32
VALUES = 3 * SIDE**2


def read(files: list[File], request: Request) -> Source | None:
    if not (batches := [file for file in files if BATCH.fullmatch(file.name)]):
        return None
    try:
        found = {file.name: _batch(file) for file in batches}
        names = next((_class_names(file) for file in files if file.name in NAMES), None)
        order = sorted(found, key=lambda name: (name.startswith("test"), len(name), name))
        values, labels = (np.concatenate([found[name][n] for name in order]) for n in (0, 1))
        spelled = labels if names is None else np.array(names)[labels]
    except DataError:
        raise
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise DataError(f"The files are not CIFAR's batches, or are cut short: {error}") from error
    pixels = np.ascontiguousarray(values.reshape(-1, 3, SIDE, SIDE).transpose(0, 2, 3, 1))
    if request.side not in (0, SIDE):
        size = request.side, request.side
        pixels = np.stack([np.asarray(Image.fromarray(image).resize(size)) for image in pixels])
    sizes = [len(found[name][1]) for name in order]
    ids = [f"{name}/{n}" for name, size in zip(order, sizes, strict=True) for n in range(size)]
    parts = np.array([TEST if name.startswith("test") else TRAIN for name in order], np.int8)
    split: dict[str, Any] = {"given": np.repeat(parts, sizes), "default_split": "given"}
    return labelled(Images(pixels), np.array(ids), spelled, **split if len(set(parts)) > 1 else {})


def _batch(file: File) -> tuple[np.ndarray, np.ndarray]:
    if file.suffix == ".bin":  # CIFAR-100 has a coarse label before the fine one
        label_bytes = 1 if "batch" in file.name else 2
        rows = np.frombuffer(file.read(), np.uint8).reshape(-1, label_bytes + VALUES)
        return rows[:, label_bytes:], rows[:, label_bytes - 1].astype(int)
    batch = _unpickled(file)
    labels = np.array(batch["labels" if "labels" in batch else "fine_labels"], int)
    return np.asarray(batch["data"], np.uint8).reshape(len(labels), VALUES), labels


def _class_names(file: File) -> list[str]:
    if file.suffix == ".txt":
        return file.text().split()
    meta = _unpickled(file)
    return list(map(_text, meta["label_names" if "label_names" in meta else "fine_label_names"]))


def _unpickled(file: File) -> dict[str, Any]:
    return {_text(key): value for key, value in pickles.load(file).items()}


def _text(name: str | bytes) -> str:
    return name.decode() if isinstance(name, bytes) else name
