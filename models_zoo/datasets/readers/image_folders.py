"""Images in a folder for each class, within train, valid and test folders or not."""

from collections import Counter

import numpy as np

from models_zoo.datasets import decoding
from models_zoo.datasets.archive import File
from models_zoo.datasets.readers.parts import labelled, part_named
from models_zoo.datasets.source import Request, Source
from models_zoo.datasets.splits import UNUSED

Folder = tuple[str, ...]


def read(files: list[File], request: Request) -> Source | None:
    images = [file for file in files if file.suffix in decoding.SUFFIXES]
    # A picture or two may well come with data of another kind.
    if 4 * len(images) < len(files) or (len(images) < min(len(files), 10) and not request.side):
        return None
    folders = [file.path.parts[:-1] for file in images]
    parts, inner = _split_folders(Counter(folders))
    classes = _classes(inner)
    labels = [classes[folder] for folder in folders]
    given = np.array([parts[folder] for folder in folders], np.int8)
    is_split = len({parts[folder] for folder in parts if classes[folder]} - {UNUSED}) > 1
    pixels, errors = decoding.decode(images, request.side)
    return labelled(
        pixels,
        np.array([str(file.path) for file in images], object),
        labels if any(labels) else None,
        given=given if is_split else None,
        default_split="given" if is_split else "random",
        errors=errors,
    )


def _split_folders(sizes: Counter[Folder]) -> tuple[dict[Folder, int], dict[Folder, Folder]]:
    """Each folder's part, and its path without that. One folder named train may hold trains."""
    for depth in range(max(map(len, sizes))):
        parts = {f: part_named(f[depth]) if depth < len(f) else UNUSED for f in sizes}
        names = {folder[depth] for folder in sizes if depth < len(folder)}
        inside = {folder[depth] for folder in sizes if parts[folder] != UNUSED}
        if len(set(parts.values()) - {UNUSED}) > 1 and 2 * len(inside) > len(names):
            # An archive of seg_train.zip and seg_test.zip has seg_train/seg_train.
            return parts, {
                f: f[:depth] + tuple(n for n in f[depth:] if n != f[depth]) for f in sizes
            }
    return dict.fromkeys(sizes, UNUSED), {folder: folder for folder in sizes}


def _classes(paths: dict[Folder, Folder]) -> dict[Folder, str]:
    """The first folder below those that all images share."""
    while True:
        deeper = [path for path in paths.values() if path]
        if len({path[0] for path in deeper}) != 1 or max(map(len, deeper)) == 1:
            return {folder: path[0] if path else "" for folder, path in paths.items()}
        paths = {folder: path[1:] for folder, path in paths.items()}
