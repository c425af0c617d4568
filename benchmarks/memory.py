"""Peak memory of a whole `search` command, all its processes together, on generated graphs."""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

GRAPHS = {"arxiv": (170_000, 1_200_000, 128, 40), "reddit": (233_000, 115_000_000, 602, 41)}
"""Nodes, undirected edges, features and classes."""
HUNGRIEST = {
    "layers": {"ordered": [8]},
    "pre_layers": {"ordered": [3]},
    "post_layers": {"ordered": [3]},
    "dropout": {"ordered": [0.3]},
    "connectivity": {"choice": ["sum", "cat"]},
    "aggregation": {"choice": ["max"]},
}


def generate(path: Path, nodes: int, edges: int, features: int, classes: int) -> None:
    rng = np.random.default_rng(0)
    np.savez(
        path,
        node_features=rng.standard_normal((nodes, features), np.float32),
        node_labels=rng.integers(classes, size=nodes),
        edges=rng.integers(nodes, size=(edges, 2)),
    )


def peak_bytes(process: psutil.Popen) -> int:
    """Of proportional set sizes, which count a shared library once."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.2)
    return peak


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=GRAPHS)
    parser.add_argument("--time-limit", default="120", metavar="SECONDS")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        data, space, model = (Path(folder, name) for name in ("g.npz", "space.json", "model.zip"))
        generate(data, *GRAPHS[given.size])
        space.write_text(json.dumps({"dimensions": HUNGRIEST}))
        command = [sys.executable, "-m", "webapp", "search", str(data), "--json", "--trials=2"]
        command += [f"--space={space}", f"--time-limit={given.time_limit}", f"--out={model}"]
        command += ["--strategy=falcon-paper"]  # whose warm-ups are never subsampled
        process = psutil.Popen(command, stdout=subprocess.PIPE)
        peak, result = peak_bytes(process), json.load(process.stdout)
    counts = ", ".join(f"{result[name]} {name}" for name in ("epochs", "failed", "sampled"))
    print(f"| {given.size} | {peak / 1e9:.1f} GB | {counts} |")


if __name__ == "__main__":
    main()
