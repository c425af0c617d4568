"""An image model as ONNX, from bytes to probabilities."""

import logging
import warnings
from copy import deepcopy

import torch
from torch import Tensor, nn

from models_zoo.model import Model
from models_zoo.nn.images import ImageNetwork, prepared

logger = logging.getLogger(__name__)


class _Whole(nn.Module):
    def __init__(self, network: ImageNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        return self.network(prepared(images, self.network.backbone.resolution)).softmax(dim=1)


def exported(model: Model) -> bytes | None:
    """None for other models, and for a backbone that ONNX cannot express."""
    if not isinstance(network := model.networks[0], ImageNetwork):
        return None
    side, whole = model.manifest.side, _Whole(deepcopy(network).cpu()).eval()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                whole,
                (torch.zeros(2, side, side, 3, dtype=torch.uint8),),
                input_names=["images"],
                output_names=["probabilities"],
                dynamic_shapes=({0: torch.export.Dim("count")},),
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:  # the model itself is worth having
        logger.warning("The model has no ONNX form: %s", str(error)[:300])
        return None
    assert program
    return program.model_proto.SerializeToString()
