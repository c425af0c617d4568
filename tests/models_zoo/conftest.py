import pytest

from models_zoo.runtime import use_threads


@pytest.fixture(autouse=True)
def one_thread():
    """On data this small, threads only wait for each other."""
    use_threads(1)
