"""Runs one peer as a user's script would run, from its imports on, and saves its test outputs."""

import sys
from pkgutil import resolve_name

import numpy as np

from benchmarks.common import read

PEERS = {
    "optuna": "benchmarks.optuna_pyg:search",
    "chemprop": "benchmarks.molecule_peers:chemprop",
    "forest": "benchmarks.molecule_peers:forest",
}

if __name__ == "__main__":
    peer, name, seed, out = sys.argv[1:]
    np.save(out, resolve_name(PEERS[peer])(read(name, int(seed)), int(seed)))
