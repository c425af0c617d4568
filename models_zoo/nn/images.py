"""The image network: a body that embeds, pretrained or of cells, and a linear head."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models_zoo.blueprints.image import CELLS
from models_zoo.manifest import Backbone
from models_zoo.nn.base import Network

PROBE_DECAY = 30.0
"""The inverse variance of the prior on the head's weights, for embeddings of length ten."""


class ImageNetwork(Network):
    mean: Tensor
    std: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, body: nn.Module, backbone: Backbone, outputs: int) -> None:
        super().__init__()
        self.body, self.backbone = body, backbone
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(getattr(backbone, name)).view(1, 3, 1, 1))
        blank = torch.zeros(1, 3, backbone.resolution, backbone.resolution)
        with torch.no_grad():
            width = body.eval()(blank).shape[1]
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(()))
        self.head = nn.Linear(width, outputs)

    def forward(self, images: Tensor) -> Tensor:
        """Of RGB from 0 to 1, at the backbone's resolution."""
        return self.head((self.embed(images) - self.centre) / self.spread)

    def output_bias(self) -> Tensor:
        return self.head.bias

    def embed(self, images: Tensor) -> Tensor:
        x = (images - self.mean) / self.std
        return self.body(x.contiguous(memory_format=torch.channels_last))

    def train(self, mode: bool = True) -> Self:
        """A pretrained body keeps its batch statistics, which the fitted head relies on."""
        super().train(mode)
        self.body.train(mode and self.backbone.architecture == CELLS)
        return self

    def freeze(self, share: float) -> None:
        parameters = list(self.body.parameters())
        for number, parameter in enumerate(parameters):
            parameter.requires_grad_(number >= round(share * len(parameters)))

    def fit_head(self, embeddings: Tensor, labels: Tensor) -> None:
        """Logistic regression. A random head would first undo what the body knows (Kumar 2022)."""
        self.centre.copy_(embeddings.mean(dim=0))
        self.spread.copy_((embeddings - self.centre).norm(dim=1).mean().clamp(min=1e-6) / 10)
        x, head = (embeddings - self.centre) / self.spread, self.head
        nn.init.zeros_(head.weight)
        nn.init.zeros_(head.bias)
        solver = torch.optim.LBFGS(head.parameters(), max_iter=60, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            solver.zero_grad()
            prior = PROBE_DECAY * head.weight.square().sum() / 2 / len(x)
            (total := F.cross_entropy(head(x), labels) + prior).backward()
            return total.detach()

        solver.step(loss)
        solver.zero_grad()


def prepared(pixels: Tensor, resolution: int) -> Tensor:
    """From stored bytes to what the network takes."""
    images = pixels.permute(0, 3, 1, 2) / 255
    if (side := images.shape[2]) == resolution:
        return images
    return F.interpolate(images, resolution, mode="bilinear", antialias=side > 2 * resolution)
