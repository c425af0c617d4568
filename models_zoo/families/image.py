"""Image classification: decoded images are sized and augmented a batch at a time."""

import time
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from models_zoo import backbones
from models_zoo.augmentation import augmented
from models_zoo.blueprints.image import CELLS, ImageBlueprint
from models_zoo.datasets.graphs import Indices
from models_zoo.datasets.images import Images
from models_zoo.families.base import Batch, Family
from models_zoo.manifest import Backbone, Manifest
from models_zoo.nn.images import ImageNetwork, prepared
from models_zoo.optimisation import ImageDescent

PROBE_IMAGES, LEAST_PROBE_IMAGES = 4000, 200
PROBE_SHARE = 0.25
"""The most of the time that is left which embedding images for a head may take."""
EVALUATION_PIXELS = {"cpu": 2**18, "cuda": 2**23}
"""In a batch. On a processor, small ones stay in the cache."""


class ImageFamily(Family[Images, ImageBlueprint]):
    descent = ImageDescent

    def __init__(
        self, images: Images, outputs: int, device: torch.device, backbone: Backbone | None = None
    ) -> None:
        super().__init__(outputs, device)
        self.images, self._backbone = images, backbone
        self._heads: dict[tuple[str, int, int], dict[str, Tensor]] = {}

    @classmethod
    def fitted(cls, inputs: Images, training: Indices, outputs: int, device: torch.device) -> Self:
        return cls(inputs, outputs, device)

    @classmethod
    def restored(cls, inputs: Images, manifest: Manifest, device: torch.device) -> Self:
        return cls(inputs, manifest.objective.outputs, device, manifest.backbone)

    @classmethod
    def empty_network(cls, blueprint: ImageBlueprint, manifest: Manifest) -> ImageNetwork:
        if not (backbone := manifest.backbone) or not manifest.side:
            raise ValueError("it has no backbone or no side")
        body = backbones.untrained(backbone, blueprint)
        return ImageNetwork(body, backbone, manifest.objective.outputs)

    def backbone(self, blueprint: ImageBlueprint) -> Backbone:
        return self._backbone or backbones.described(blueprint, self.images.side)

    def network(self, blueprint: ImageBlueprint) -> ImageNetwork:
        backbone, is_new = self.backbone(blueprint), blueprint.backbone == CELLS
        with torch.random.fork_rng([]):  # or a trial would depend on what is loaded already
            loaded = None if is_new else deepcopy(backbones.pretrained(blueprint.backbone))
        body = backbones.untrained(backbone, blueprint) if loaded is None else loaded
        network = ImageNetwork(body, backbone, self.outputs)
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if not is_new:
            network.freeze(blueprint.frozen)
        return network

    def record(self, blueprint: ImageBlueprint) -> dict[str, Any]:
        return {"backbone": self.backbone(blueprint), "side": self.images.side}

    def loader(self, examples: Indices) -> "ImageLoader":
        return ImageLoader(self, examples)

    def prime(
        self,
        network: ImageNetwork,
        blueprint: ImageBlueprint,
        training: Indices,
        answers: Tensor,
        most: int | None,
        deadline: float,
    ) -> None:
        """Once for each backbone, resolution and size of sample, unless it had to hurry."""
        if blueprint.backbone == CELLS:
            return
        count = min(max(most or PROBE_IMAGES, LEAST_PROBE_IMAGES), PROBE_IMAGES, len(training))
        if (key := (blueprint.backbone, network.backbone.resolution, count)) in self._heads:
            network.load_state_dict(self._heads[key], strict=False)
            return
        places = np.random.default_rng(0).permutation(len(training))[:count]
        batches = self.loader(training[places]).in_order(blueprint, np.inf)
        embeddings = _embedded(network, batches, PROBE_SHARE * (deadline - time.time()))
        network.fit_head(embeddings, answers[self.tensor(places[: len(embeddings)]), 0])
        if len(embeddings) == count:
            state = network.state_dict().items()
            self._heads[key] = {
                name: t.clone() for name, t in state if not name.startswith("body.")
            }


@torch.no_grad()
def _embedded(network: ImageNetwork, batches: Iterator[Batch], seconds: float) -> Tensor:
    found, end = [], time.time() + seconds
    for batch in batches:
        found.append(network.embed(*batch.arguments))
        if time.time() > end and sum(map(len, found)) >= LEAST_PROBE_IMAGES:
            break
    return torch.cat(found)


class ImageLoader:
    def __init__(self, family: ImageFamily, examples: Indices) -> None:
        self.family = family
        self.examples = examples

    def shuffled(
        self,
        blueprint: ImageBlueprint,
        memory: float,
        rng: np.random.Generator,
        most: int | None = None,
    ) -> Iterator[Batch]:
        order = rng.permutation(len(self.examples))[:most]
        is_fixed = self.family.backbone(blueprint).is_fixed
        for batch in self._batches(blueprint, order, blueprint.batch_size):
            images = augmented(batch.arguments[0], blueprint.augmentation, blueprint.flip, is_fixed)
            yield replace(batch, arguments=(images,))

    def in_order(self, blueprint: ImageBlueprint, memory: float) -> Iterator[Batch]:
        pixels = self.family.backbone(blueprint).resolution ** 2
        size = max(1, EVALUATION_PIXELS[self.family.device.type] // pixels)
        return self._batches(blueprint, np.arange(len(self.examples)), size)

    def _batches(self, blueprint: ImageBlueprint, order: Indices, size: int) -> Iterator[Batch]:
        family, resolution = self.family, self.family.backbone(blueprint).resolution
        for places in np.array_split(order, -(-len(order) // size)):
            pixels = family.tensor(family.images.pixels[self.examples[places]])
            yield Batch((prepared(pixels, resolution),), family.tensor(places))
