import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest
from hypothesis import HealthCheck, Phase, settings

from tests import lab
from tests.system.server import SERVICES

HOME = tempfile.mkdtemp(prefix="falcon-tests-")
os.environ |= {"FALCON_HOME": HOME, "DJANGO_SETTINGS_MODULE": "webapp.settings"}
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in this thread
for name in SERVICES:
    os.environ.pop(name, None)  # never a real server's
if lab.IS_WANTED:
    os.environ |= lab.shared().environment(s3=False)
django.setup()

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    phases=[Phase.generate],  # shrinking a failure would take minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_unconfigure():
    shutil.rmtree(HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("FALCON_SHARED"):
        pytest.skip("FALCON_SHARED is unset, so there are no public data sets")
    return Path(os.environ["FALCON_SHARED"], "data").absolute()
