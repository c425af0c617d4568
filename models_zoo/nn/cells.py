"""The cells of the paper's appendix C.2: two branches, whose outputs are added."""

from torch import Tensor, nn

from models_zoo.blueprints import ImageBlueprint

STAGES, CELLS_PER_STAGE = 3, 2


def _separable(channels: int, kernel: int) -> nn.Module:
    depthwise = nn.Conv2d(channels, channels, kernel, padding="same", groups=channels, bias=False)
    return nn.Sequential(nn.ReLU(), depthwise, nn.Conv2d(channels, channels, 1, bias=False))


OPERATIONS = {
    "sep_conv_3": lambda channels: _separable(channels, 3),
    "sep_conv_5": lambda channels: _separable(channels, 5),
    "avg_pool": lambda _: nn.AvgPool2d(3, 1, 1, count_include_pad=False),
    "max_pool": lambda _: nn.MaxPool2d(3, 1, 1),
    "identity": lambda _: nn.Identity(),
}


class Branch(nn.Sequential):
    def __init__(self, channels: int, operation: str, dropout: float, skip: str) -> None:
        super().__init__(
            OPERATIONS[operation](channels), nn.BatchNorm2d(channels), nn.Dropout(dropout)
        )
        self.adds = skip == "sum"

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x) + x if self.adds else super().forward(x)


class Cell(nn.Module):
    def __init__(self, channels: int, design: ImageBlueprint) -> None:
        super().__init__()
        self.left = Branch(channels, design.left_op, design.left_dropout, design.left_skip)
        self.right = Branch(channels, design.right_op, design.right_dropout, design.right_skip)

    def forward(self, x: Tensor) -> Tensor:
        return self.left(x) + self.right(x)


def cell_network(blueprint: ImageBlueprint) -> nn.Module:
    """Each stage halves the image and doubles the channels."""
    layers: list[nn.Module] = []
    inputs = 3
    for stage in range(STAGES):
        channels = blueprint.width * 2**stage
        layers += [nn.Conv2d(inputs, channels, 3, 2, 1, bias=False), nn.BatchNorm2d(channels)]
        layers += [*(Cell(channels, blueprint) for _ in range(CELLS_PER_STAGE)), nn.ReLU()]
        inputs = channels
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten())
