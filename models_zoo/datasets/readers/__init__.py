"""The formats. A reader returns None for files that are not in its format."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from models_zoo.datasets import archive
from models_zoo.datasets.graphs import Graphs
from models_zoo.datasets.readers import npz, planetoid, tu
from models_zoo.errors import DataError, some

READERS: dict[str, Callable[[list[archive.File]], Graphs | None]] = {
    "Planetoid (ind.NAME.x, ...)": planetoid.read,
    "TU (NAME_A.txt, ...)": tu.read,
    "NumPy .npz": npz.read,
}
PICKLES = (".pt", ".pth", ".pkl", ".pickle")
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)


def read_graphs(path: Path) -> Graphs:
    try:
        with archive.opened(path) as files:
            for read in READERS.values():
                if graphs := read(files):
                    return graphs
    except (*DAMAGE, NotImplementedError) as error:
        raise DataError(f"The file is damaged or cannot be opened: {error}") from error
    except MemoryError as error:
        raise DataError("The data does not fit in this machine's memory.") from error
    formats = f"The formats are {'; '.join(READERS)}."
    if any(file.path.suffix.lower() in PICKLES for file in files):
        raise DataError(f"Pickles and .pt files are not opened, as they can run code. {formats}")
    raise DataError(f"No known format in: {some(file.name for file in files)}. {formats}")
