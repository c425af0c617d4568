"""CUDA graphs. A small network spends longer launching its kernels than running them."""

import logging
from collections.abc import Callable
from typing import Generic, TypeVar

import torch

logger = logging.getLogger(__name__)
T = TypeVar("T")

REHEARSALS = 2
"""Ordinary calls first, to fill the caches and create the optimiser's state."""


class Replay(Generic[T]):
    """Records a function's GPU work once. Each replay overwrites the tensors that it returned."""

    def __init__(self, device: torch.device) -> None:
        self.stream = torch.cuda.Stream(device)  # the default stream cannot be recorded
        self.calls = 0
        self.recording: tuple[torch.cuda.CUDAGraph, T] | None = None

    def __call__(self, function: Callable[[], T]) -> T:
        caller = torch.cuda.current_stream(self.stream.device)
        self.stream.wait_stream(caller)
        with torch.cuda.stream(self.stream):
            if self.calls == REHEARSALS:
                self._record(function)
            self.calls += 1
            if self.recording:
                self.recording[0].replay()
            result = self.recording[1] if self.recording else function()
        caller.wait_stream(self.stream)
        return result

    def _record(self, function: Callable[[], T]) -> None:
        graph = torch.cuda.CUDAGraph()
        try:
            with torch.cuda.graph(graph, stream=self.stream):
                result = function()
        except torch.OutOfMemoryError:
            raise
        except RuntimeError as error:  # recording runs nothing, so the weights are unharmed
            logger.warning("Training without a CUDA graph: %s", error)
        else:
            self.recording = graph, result
