"""What this machine can train on, found without importing torch."""

import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from typing import Self

from joblib import cpu_count

from models_zoo.machine import main_memory
from webapp.errors import Refusal

MAX_CPU_SLOTS = 8
GPU_SLOTS = 4
BYTES_PER_SLOT = 2 * 2**30


@dataclass(frozen=True)
class Device:
    name: str
    slots: int
    """How many trials it trains at once. One a core beats several threads on one trial."""
    cores: int

    @classmethod
    def named(cls, name: str | None = None, sharing: int = 1) -> Self:
        """The first GPU, or the CPU, by default. `sharing` workers divide the cores among them."""
        name = name or ("cuda" if gpu_count() else "cpu")
        if not (match := re.fullmatch(r"cpu|cuda(?::(\d+))?", name)):
            raise Refusal(f"'{name}' is not a device. Use cpu, cuda or cuda:N.")
        if name != "cpu" and int(match[1] or 0) >= gpu_count():
            raise Refusal(f"There is no device {name}: this machine has {gpu_count()} usable GPUs.")
        cores = max(1, cpu_count() // sharing)
        room = max(1, main_memory() // sharing // BYTES_PER_SLOT)
        return cls(name, min(cores, room, MAX_CPU_SLOTS if name == "cpu" else GPU_SLOTS), cores)

    def share(self, trials: int) -> float:
        """What each gets of the cores and the memory, when that many trials are open."""
        return 1 / min(trials, self.slots)

    def threads(self, share: float) -> int:
        return max(1, int(share * self.cores))


@cache
def gpu_count() -> int:
    if not shutil.which("nvidia-smi"):
        return 0
    ask = [sys.executable, "-c", "import torch; print(torch.cuda.device_count())"]
    return int(subprocess.run(ask, capture_output=True, check=True).stdout.split()[-1])
