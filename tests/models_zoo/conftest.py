import pytest
import torch

from models_zoo.runtime import use_threads

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(autouse=True)
def one_thread():
    """On data this small, threads only wait for each other."""
    use_threads(1)


@pytest.fixture(params=["cpu", "as a gpu", pytest.param("cuda", marks=needs_gpu)])
def device(request, monkeypatch):
    """The CPU can also take the operations that a GPU would, with its messages in small tables."""
    if request.param != "as a gpu":
        return request.param
    for module in ("aggregation", "attention", "gates", "lengths", "tail"):
        monkeypatch.setattr(f"models_zoo.nn.{module}.applies_to", lambda x: False)
    monkeypatch.setattr("models_zoo.nn.arcs.TABLE_SIZE", 1000)
    return "cpu"
