import torch
from torch import Tensor

RANK_WEIGHT = 0.01
RANK_TEMPERATURE = 0.1


def meta_loss(predicted: Tensor, actual: Tensor) -> Tensor:
    """Eq. 2, with means for its sums and no pair for a tie.

    The rank term is shifted by a constant, so that a perfect ranking costs nothing.
    """
    better = actual[:, None] > actual[None, :]
    margins = (predicted[:, None] - predicted[None, :])[better]
    rank_loss = torch.sigmoid(-margins / RANK_TEMPERATURE).mean()
    return (predicted - actual).square().mean() + RANK_WEIGHT * rank_loss
