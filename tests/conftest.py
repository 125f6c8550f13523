import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from pipelines.home import Home
from pipelines.registry import Registry
from tests.support import QUICK_SETTINGS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "TOCSIN_DATA" not in os.environ:
        pytest.skip("TOCSIN_DATA does not name the folder of real data")
    return Path(os.environ["TOCSIN_DATA"]).resolve()


@pytest.fixture(scope="session")
def mlflow_template(tmp_path_factory):
    """Creating MLflow's tables takes seconds, so it is done once and copied."""
    home = Home.create(tmp_path_factory.mktemp("template"), "")
    Registry(home)
    return home.path / "mlflow.db"


@pytest.fixture
def make_home(tmp_path, mlflow_template):
    def make(settings_text=QUICK_SETTINGS, name="home"):
        home = Home.create(tmp_path / name, settings_text)
        shutil.copy(mlflow_template, home.path)
        return home

    return make


@pytest.fixture
def home(make_home):
    return make_home()
