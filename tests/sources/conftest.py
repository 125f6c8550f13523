import pytest

from pipelines.sources.http import Client, HttpOptions
from tests.loopback import Loopback


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture
def client():
    options = HttpOptions(retries=1, backoff_seconds=0, seconds_between_requests=0, timeout_seconds=10)
    with Client(options, "ops@example.org") as opened:
        yield opened
