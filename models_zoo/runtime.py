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
