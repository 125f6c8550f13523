import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from pipelines.home import Home
from pipelines.registry import Registry
from pipelines.warehouse.database import Warehouse
from tests.postgres import running_postgres
from tests.support import QUICK_SETTINGS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_personal_home(tmp_path, monkeypatch):
    """The file commands would use the developer's own home, and log to it."""
    monkeypatch.setenv("TOCSIN_HOME", str(tmp_path / "no home"))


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
def save(tmp_path):
    def write(frame, name="series.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


@pytest.fixture
def home(make_home):
    return make_home()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def warehouse_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/warehouse.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def warehouse(warehouse_url):
    return Warehouse(warehouse_url)


@pytest.fixture
def either_home(make_home, warehouse_url):
    """A home with each kind of warehouse."""
    return make_home(f"{QUICK_SETTINGS}[storage]\nwarehouse = '{warehouse_url}'\n")
