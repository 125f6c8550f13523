import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "TOCSIN_DATA" not in os.environ:
        pytest.skip("TOCSIN_DATA does not name the folder of real data")
    return Path(os.environ["TOCSIN_DATA"]).resolve()
