"""Images, decoded once into squares of one size."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Images:
    level: ClassVar[str] = "image"

    pixels: NDArray[np.uint8]
    """Image, row, column, RGB. It may be mapped from a file."""

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def side(self) -> int:
        return self.pixels.shape[1]
