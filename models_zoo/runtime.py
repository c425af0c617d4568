"""Threads and memory of a process that trains."""

import ctypes
import gc
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import numba
import torch

from models_zoo.errors import DeviceFull, OutOfMemory
from models_zoo.machine import main_memory

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
LIBRARY_BYTES = 2**30
LEAST_GPU_BYTES = 2**29
USABLE = 0.6
"""Of what the libraries leave. The rest is for fragmentation and errors of estimation."""


def use_threads(count: int) -> None:
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    torch.set_num_threads(count)  # last, as the two share one OpenMP setting


def keep_freed_memory() -> None:
    """glibc would return each layer's tensors to the kernel, and fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 2**25)  # the most that it allows
        libc.mallopt(M_TRIM_THRESHOLD, 2**30)


def require_room(device: str) -> None:
    if device == "cpu":
        return
    try:
        room = torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
    except RuntimeError as error:
        if "out of memory" not in str(error):
            raise
        room = 0  # not even for a context
    if room < LEAST_GPU_BYTES:
        raise DeviceFull


def usable_memory(device: torch.device, share: float = 1.0) -> float:
    """By what the device has and not by what is free, so that a seed's results stay the same."""
    own = share * (torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else main_memory())
    return USABLE * max(own - LIBRARY_BYTES, own / 4)


@contextmanager
def within_memory() -> Iterator[None]:
    """Gives every way of running out of memory one name."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        known = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if not known and "can't allocate memory" not in str(error):
            raise
        traceback.clear_frames(error.__traceback__)  # they hold the tensors
        free_memory()
        raise OutOfMemory("The device ran out of memory.") from None


def free_memory() -> None:
    """Hand what this process no longer needs back to the trials that share its GPU."""
    if torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()
