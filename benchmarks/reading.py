"""Time and peak memory from the start of `inspect` to its report, at two sizes of each input."""

import json
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import pandas as pd
import psutil

from benchmarks.common import data_path
from benchmarks.memory import peak_bytes

EDGES = 10_000_000


def edge_tables(folder: Path, edges: int) -> Path:
    """A tenth as many nodes, with ids that are text, three features and a label."""
    rng, count = np.random.default_rng(0), edges // 10
    ids = np.char.add("u", rng.permutation(10 * count)[:count].astype(str))
    nodes = pd.DataFrame(rng.random((count, 3)).round(4), columns=list("abc"))
    (folder := folder / f"edges-{edges}").mkdir()
    nodes.assign(id=ids, label=rng.integers(5, size=count)).to_csv(
        folder / "nodes.csv", index=False
    )
    ends = pd.DataFrame(ids[rng.integers(count, size=(edges, 2))], columns=["source", "target"])
    ends.assign(weight=rng.random(edges).round(3)).to_csv(folder / "edges.csv", index=False)
    return folder


def tenth_of_table(source: Path, folder: Path) -> Path:
    pd.read_csv(source)[::10].to_csv(path := folder / source.name, index=False)
    return path


def tenth_of_tar(source: Path, folder: Path) -> Path:
    with tarfile.open(source) as whole, tarfile.open(folder / source.name, "w:xz") as part:
        for member in [member for member in whole if member.isfile()][::10]:
            part.addfile(member, whole.extractfile(member))
    return folder / source.name


def inspect(path: Path, *options: str) -> str:
    command = [sys.executable, "-m", "webapp", "inspect", str(path), "--json", *options]
    with TemporaryFile() as out:
        began = time.monotonic()
        peak = peak_bytes(psutil.Popen(command, stdout=out, stderr=subprocess.DEVNULL))
        seconds = time.monotonic() - began
        out.seek(0)
        assert json.load(out)["examples"]
    return f"{seconds:.1f} s, {peak / 1e9:.1f} GB"


def main() -> None:
    hiv, cifar = data_path("HIV"), data_path("CIFAR-10")
    with TemporaryDirectory() as name:
        folder = Path(name)
        inputs = {
            "hiv.csv": (tenth_of_table(hiv, folder), hiv, "--target=HIV_active"),
            "cifar10.tar.xz": (tenth_of_tar(cifar, folder), cifar, "--target=label"),
            "edges": (
                edge_tables(folder, EDGES // 10),
                edge_tables(folder, EDGES),
                "--target=label",
            ),
        }
        for title, (tenth, whole, target) in inputs.items():
            print(f"| {title} | {inspect(whole, target)} | {inspect(tenth, target)} |", flush=True)


if __name__ == "__main__":
    main()
