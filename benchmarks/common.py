import os
from pathlib import Path

from models_zoo.datasets import DataOptions, Dataset
from models_zoo.datasets.reading import read_dataset

DATA = {
    "Cora": "node/cora-planetoid.zip",
    "CiteSeer": "node/citeseer-planetoid.zip",
    "PubMed": "node/pubmed-planetoid.zip",
    "Computers": "node/amazon-computers.npz",
    "chameleon": "node/wikipedia-chameleon.zip",
    "film": "node/film-geomgcn.zip",
    "Twitch": "node/twitch-ptbr.zip",
    "PROTEINS": "graph/PROTEINS.zip",
    "IMDB-BINARY": "graph/IMDB-BINARY.zip",
    "Mutagenicity": "graph/Mutagenicity.zip",
    "AIDS": "graph/AIDS.zip",
    "NCI109": "graph/NCI109.zip",
    "Tox21_AHR": "graph/Tox21_AHR.zip",
    "ER_MD": "graph/ER_MD.zip",
    "ESOL": "molecules/esol.csv",
    "BACE": "molecules/bace.csv.gz",
    "BBBP": "molecules/bbbp.csv",
    "HIV": "molecules/hiv.csv",
    "CIFAR-10": "images/cifar10.tar.xz",
    "CIFAR-10 small": "images/cifar10-small.zip",
    "ants-bees": "images/ants-bees.zip",
}
TARGETS = {
    "ESOL": ["measured log solubility in mols per litre"],
    "Twitch": ["mature"],
    "BACE": ["Class"],
    "BBBP": ["p_np"],
}


def shared() -> Path:
    if not (folder := os.environ.get("FALCON_SHARED")):
        raise SystemExit("Set FALCON_SHARED to the folder that holds data/ and tables/.")
    return Path(folder)


def data_path(name: str) -> Path:
    return shared() / "data" / DATA[name]


def read(name: str, split_seed: int = 0) -> Dataset:
    options = DataOptions(split_seed=split_seed, target=TARGETS.get(name, []))
    return read_dataset(data_path(name), options)


def paper_space(name: str) -> str:
    return f"paper-{DATA[name].partition('/')[0]}"
