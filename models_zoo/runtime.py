"""Settings of a whole process that trains."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numba
import torch

from models_zoo.errors import TrainingError


def use_threads(count: int) -> None:
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    torch.set_num_threads(count)  # last, as the two share one OpenMP setting


def warm_up(device: str) -> None:
    """Pay for lazy imports now, so that a first trial does not."""
    use_threads(1)
    torch.set_flush_denormal(True)  # decayed weights would slow some processors a hundredfold
    torch.optim.Adam([torch.zeros(1, device=device)], fused=True)


@contextmanager
def within_memory() -> Iterator[None]:
    """Turns running out of memory into one design's failure."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate" in str(
            error
        ):
            error.__traceback__ = None  # its frames hold the tensors
            gc.collect()
            torch.cuda.empty_cache()
            raise TrainingError("The device ran out of memory.") from None
        raise
