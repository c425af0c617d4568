import pytest

from models_zoo.datasets.reading import read_dataset
from tests.samples import write_npz
from webapp.accounts.services import create_token, user_named
from webapp.datasets.services import adopt


@pytest.fixture
def user(db):
    return user_named("owner")


@pytest.fixture
def dataset(user, tmp_path):
    return adopt(user, "<b>nodes</b>.npz", read_dataset(write_npz(tmp_path / "nodes.npz")))


@pytest.fixture
def client(client, user):
    """Signed in to the pages and the API alike."""
    client.force_login(user)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(user)}"
    return client
