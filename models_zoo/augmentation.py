"""Random changes to a batch of training images, each image's its own, on their device."""

import torch
from torch import Tensor
from torchvision.ops import roi_align
from torchvision.transforms.v2.functional import horizontal_flip, rgb_to_grayscale

SHIFT = 1 / 8
"""Four of CIFAR's 32 pixels, as in the paper."""
AREAS = {"crop": (0.45, 0.8), "strong": (0.3, 0.7)}
"""The least and the most of an image that a crop shows."""
STRETCH = 4 / 3
JITTER = 0.3


def augmented(images: Tensor, how: str, flips: bool, keeps_size: bool = False) -> Tensor:
    """Crops are not enlarged again, if the network allows it.

    They then cost less, and things in them are as large as in a whole image (Touvron et al. 2019).
    """

    def draw(low: float, high: float) -> Tensor:
        return torch.empty(len(images), 1, 1, 1, device=images.device).uniform_(low, high)

    if flips:
        images = torch.where(draw(0, 1) < 0.5, horizontal_flip(images), images)
    if how == "shift":
        left, top = (_whole_pixels(draw(-SHIFT, SHIFT), images) for _ in range(2))
        images = _cut(images, 1, left, top, left + 1, top + 1)
    elif how in AREAS:
        side, stretch = draw(*AREAS[how]).sqrt(), STRETCH ** draw(-0.5, 0.5)
        width, height = (side * stretch).clamp(max=1), (side / stretch).clamp(max=1)
        left, top = draw(0, 1) * (1 - width), draw(0, 1) * (1 - height)
        scale = 1 if keeps_size else (sum(AREAS[how]) / 2) ** 0.5
        images = _cut(images, scale, left, top, left + width, top + height)
    if how == "strong":
        saturation, contrast, brightness = (draw(1 - JITTER, 1 + JITTER) for _ in range(3))
        grey = rgb_to_grayscale(images)
        images = torch.lerp(grey, images, saturation)
        images = torch.lerp(grey.mean(dim=(2, 3), keepdim=True), images, contrast)
        images = (images * brightness).clamp(0, 1)
    return images


def _whole_pixels(share: Tensor, images: Tensor) -> Tensor:
    return (share * images.shape[2]).round() / images.shape[2]


def _cut(images: Tensor, scale: float, *corners: Tensor) -> Tensor:
    """A box of each image, in shares of its side, at that scale. Outside the image is black."""
    side, numbers = images.shape[2], torch.arange(len(images), device=images.device)
    boxes = torch.column_stack([numbers, *(side * corner.flatten() for corner in corners)])
    return roi_align(images, boxes, round(scale * side), sampling_ratio=1, aligned=True)
