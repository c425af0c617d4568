"""Test scores of 30-trial searches by `falcon-paper`, through the command."""

import json
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.common import DATA, data_path, paper_space

SEEDS = (0, 1, 2)


def search(name: str, seed: int, results: Path) -> dict[str, Any]:
    """A result that is already in the folder is not measured again."""
    if not (kept := results / f"{name}-{seed}.json").exists():
        is_images = DATA[name].startswith("images")  # which bring their own split
        space, split_seed = ("default", 0) if is_images else (paper_space(name), seed)
        command = [sys.executable, "-m", "webapp", "search", str(data_path(name)), "--json"]
        command += [f"--space={space}", "--strategy=falcon-paper"]
        command += [
            f"--seed={seed}",
            f"--split-seed={split_seed}",
            f"--out={kept.with_suffix('.zip')}",
        ]
        kept.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return json.loads(kept.read_text())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder, from which a broken-off run resumes")
    parser.add_argument("--data", nargs="+", default=["AIDS", "ants-bees"])
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    for name in arguments.data:
        found = [search(name, seed, arguments.results) for seed in SEEDS]
        scores, seconds = ([result[key] for result in found] for key in ("test", "seconds"))
        each = ", ".join(f"{score:.3f}" for score in scores)
        figures = f"{mean(scores):.3f} | {each} | {mean(seconds):.0f} s"
        print(f"| {name} | {found[0]['metric']} | {figures} |")


if __name__ == "__main__":
    main()
