import os
from pathlib import Path

DATA = {
    "Cora": "node/cora-planetoid.zip",
    "CiteSeer": "node/citeseer-planetoid.zip",
    "PubMed": "node/pubmed-planetoid.zip",
    "Computers": "node/amazon-computers.npz",
    "AIDS": "graph/AIDS.zip",
    "NCI109": "graph/NCI109.zip",
    "Tox21_AHR": "graph/Tox21_AHR.zip",
    "ER_MD": "graph/ER_MD.zip",
    "HIV": "molecules/hiv.csv",
    "CIFAR-10": "images/cifar10.tar.xz",
    "ants-bees": "images/ants-bees.zip",
}


def shared() -> Path:
    if not (folder := os.environ.get("FALCON_SHARED")):
        raise SystemExit("Set FALCON_SHARED to the folder that holds data/ and tables/.")
    return Path(folder)


def data_path(name: str) -> Path:
    return shared() / "data" / DATA[name]


def paper_space(name: str) -> str:
    return f"paper-{DATA[name].partition('/')[0]}"
