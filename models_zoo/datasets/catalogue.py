"""The paper's benchmarks by name, downloaded once from their publishers."""

import os
import re
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import urlopen

from models_zoo.datasets import progress
from models_zoo.errors import DataError

TIMEOUT = 20
PLANETOID = "https://github.com/kimiyoung/planetoid/raw/master/data/ind.{}.{}"
PLANETOID_PARTS = ("x", "y", "tx", "ty", "allx", "ally", "graph", "test.index")
AMAZON = "https://github.com/shchur/gnn-benchmark/raw/master/data/npz/amazon_electronics_{}.npz"
TU = "https://www.chrsmrrs.com/graphkerneldatasets/{}.zip"
TU_SETS = (
    *("AIDS", "BZR_MD", "COX2_MD", "DHFR_MD", "ER_MD", "IMDB-BINARY", "MCF-7", "MOLT-4", "MUTAG"),
    *("Mutagenicity", "NCI-H23", "NCI1", "NCI109", "OVCAR-8", "P388", "PC-3", "PROTEINS", "PTC_MM"),
    *("PTC_MR", "SF-295", "SN12C", "SW-620", "Tox21_AhR_training", "UACC257", "Yeast"),
)
BENCHMARKS = {
    **{
        name: [PLANETOID.format(name.lower(), part) for part in PLANETOID_PARTS]
        for name in ("Cora", "CiteSeer", "PubMed")
    },
    **{f"Amazon-{name}": [AMAZON.format(name.lower())] for name in ("Computers", "Photo")},
    "ogbn-arxiv": ["https://snap.stanford.edu/ogb/data/nodeproppred/arxiv.zip"],
    "Reddit": ["https://data.dgl.ai/dataset/reddit.zip"],
    **{name.removesuffix("_training"): [TU.format(name)] for name in TU_SETS},
    "CIFAR-10": ["https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz"],
}


def find(name: str) -> str | None:
    """The benchmark of that name, whatever its letter case and hyphens."""
    spellings = {_key(known): known for known in BENCHMARKS} | {"amazon": "Amazon-Computers"}
    return spellings.get(_key(name))


def fetch(name: str, cache: Path) -> Path:
    """The folder of its files, which appears only once they are whole."""
    if (folder := cache / name).is_dir():
        return folder
    cache.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=cache) as scratch:
        (partial := Path(scratch, name)).mkdir()
        for url in BENCHMARKS[name]:
            file = url.rpartition("/")[2]
            mirror = os.environ.get("FALCON_DATA_MIRROR", "").rstrip("/")
            _download(name, f"{mirror}/{file}" if mirror else url, partial / file)
        with suppress(OSError):  # another process may have been quicker
            partial.rename(folder)
    return folder


def _download(name: str, url: str, path: Path) -> None:
    try:
        with urlopen(url, timeout=TIMEOUT) as response, path.open("wb") as stream:
            size = int(response.headers.get("Content-Length", 0))
            while chunk := response.read(2**20):
                stream.write(chunk)
                progress.announce(
                    f"Downloading {path.name}", stream.tell() / size if size else None
                )
            if stream.tell() < size:
                raise HTTPException("the download was cut short")
    except (OSError, HTTPException) as error:
        cause = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
        raise DataError(
            f"{name} could not be downloaded from {url} ({cause}). If this machine is offline, "
            "fetch the data elsewhere and give it as a file."
        ) from error


def _key(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
