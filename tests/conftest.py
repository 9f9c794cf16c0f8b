import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real benchmark clips. Tests that need it are skipped without it."""
    if not os.environ.get("MOGSTUDIO_DATA"):
        pytest.skip("MOGSTUDIO_DATA is not set")
    return Path(os.environ["MOGSTUDIO_DATA"])
