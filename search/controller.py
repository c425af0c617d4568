"""A recurrent network that picks one value after another, and learns by policy gradient."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

WIDTH = 32
ENTROPY = 0.01


class Controller(nn.Module):
    """As in Zoph and Le (2017). Each choice is fed back as the input of the next."""

    def __init__(self, sizes: Sequence[int], rate: float) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.cell = nn.LSTMCell(WIDTH, WIDTH)
            self.inputs = nn.ModuleList(nn.Embedding(size, WIDTH) for size in sizes)
            self.heads = nn.ModuleList(nn.Linear(WIDTH, size) for size in sizes)
        for parameter in self.heads.parameters():
            nn.init.zeros_(parameter)  # so that it starts out uniform
        self.optimiser = torch.optim.Adam(self.parameters(), rate, fused=True)

    @torch.no_grad()
    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self._unrolled(count, rng)[0].numpy()

    @torch.enable_grad()
    def reinforce(self, codes: np.ndarray, advantages: np.ndarray) -> None:
        """A code below zero is that of an absent dimension, which earns nothing."""
        _, likelihoods, entropy = self._unrolled(len(codes), torch.from_numpy(codes).long())
        self.optimiser.zero_grad()
        (-(torch.from_numpy(advantages) * likelihoods).mean() - ENTROPY * entropy).backward()
        self.optimiser.step()

    def _unrolled(self, count: int, given: Tensor | np.random.Generator) -> tuple[Tensor, ...]:
        """The codes, which are given or drawn; their log-likelihoods; and the mean entropy."""
        x, state, codes = torch.zeros(count, WIDTH), None, []
        likelihoods, entropy = torch.zeros(count), torch.zeros(())
        for column, (head, embedding) in enumerate(zip(self.heads, self.inputs, strict=True)):
            state = self.cell(x, state)
            logs = head(state[0]).log_softmax(dim=1)
            if isinstance(given, Tensor):
                code = given[:, column]
            else:
                code = (logs + torch.from_numpy(given.gumbel(size=logs.shape))).argmax(dim=1)
            likelihoods = likelihoods + logs[range(count), code.clamp(0)] * (code >= 0)
            entropy = entropy - (logs.exp() * logs).sum(dim=1).mean()
            x = embedding(code.clamp(0))
            codes.append(code)
        return torch.stack(codes, dim=1), likelihoods, entropy
