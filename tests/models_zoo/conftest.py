import pytest
import torch

from models_zoo.runtime import use_threads


@pytest.fixture(autouse=True)
def one_thread():
    """On data this small, threads only wait for each other."""
    use_threads(1)


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return request.param
