"""The formats. A reader returns None for files that are not in its format."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from models_zoo.datasets import archive, progress
from models_zoo.datasets.readers import (
    cifar,
    geom_gcn,
    graph_files,
    image_folders,
    linqs,
    npz,
    ogb,
    planetoid,
    sdf,
    tabular,
    tu,
)
from models_zoo.datasets.source import Request, Source
from models_zoo.errors import DataError, some

READERS: dict[str, Callable[[list[archive.File], Request], Source | None]] = {
    "Planetoid": planetoid.read,
    "TU": tu.read,
    "OGB raw": ogb.read,
    "LINQS": linqs.read,
    "Geom-GCN": geom_gcn.read,
    "CIFAR batches": cifar.read,
    "images in class folders": image_folders.read,
    "GraphML, GML and GEXF": graph_files.read,
    "SDF": sdf.read,
    "NumPy .npz": npz.read,
    "tables of SMILES, or of nodes and edges (CSV, TSV, Parquet, Excel)": tabular.read,
}
"""Those with fixed file names come first, as their archives hold tables and arrays too."""
PICKLES = (".pt", ".pth", ".pkl", ".pickle")
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)


@contextmanager
def readable() -> Iterator[None]:
    """Gives the ways in which opening a file can fail their messages."""
    try:
        yield
    except (*DAMAGE, NotImplementedError) as error:
        raise DataError(f"The file is damaged or cut short, or cannot be read: {error}") from error
    except MemoryError as error:
        raise DataError("The data does not fit in this machine's memory.") from error


def read_source(path: Path, request: Request) -> Source:
    progress.announce("Opening the upload")
    with archive.opened(path) as files:
        for read in READERS.values():
            if source := read(files, request):
                return source
    formats = f"The formats are {'; '.join(READERS)}."
    if any(file.suffix in PICKLES for file in files):
        raise DataError(f"Pickles and .pt files are not opened, as they can run code. {formats}")
    raise DataError(f"No known format in: {some(file.name for file in files)}. {formats}")
