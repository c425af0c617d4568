from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

Weights = dict[str, Tensor]


class Network(nn.Module, ABC):
    @abstractmethod
    def output_bias(self) -> Tensor: ...

    @property
    def size(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def weights(self) -> Weights:
        """A copy, laid out as safetensors needs it."""
        state = self.state_dict().items()
        return {name: t.clone(memory_format=torch.contiguous_format) for name, t in state}
