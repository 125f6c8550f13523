import pytest

from models.errors import TocsinError
from pipelines.registry import Registry
from tests.champions import FORECAST, PRODUCTS
from tests.support import command, export


def model_command(home, *arguments):
    return command("model", *arguments, "--home", home.path).stdout


@pytest.mark.parametrize("model", PRODUCTS)
def test_a_rollback_holds_through_later_runs_until_it_is_unpinned(make_home, model):
    product = PRODUCTS[model]
    home = product.home(make_home)
    registry, (first, second, third) = Registry(home), product.weeks
    for week in first, second:
        product.run(home, week)
    assert "pinned to version 1" in model_command(home, "rollback", model)
    assert "pinned" in model_command(home, "list", model)

    published = product.run(home, third)
    assert f"pinned {model} to version 1" in " ".join(published.filter(["notes", "message"]).iloc[0].dropna())
    assert int(registry.champion(model).version) == 1
    used = registry.version(model, published["model_version"][0])
    assert used.tags["candidate"] == registry.version(model, 1).tags["candidate"]
    assert export(home, "publications")["as_of"].nunique() == 3

    model_command(home, "unpin", model)
    assert "pinned" not in product.run(home, third).to_csv()
    assert registry.champion(model).tags["as_of"] == third


def test_a_wrong_request_is_refused(make_home):
    home = FORECAST.home(make_home)
    FORECAST.run(home, FORECAST.weeks[0])
    for arguments, cause in [
        (["rollback", "forecast"], "No champion before version 1"),
        (["pin", "forecast", 7], "has no version 7"),
        (["pin", "for'cast"], "Those that have: forecast"),
        (["unpin", "forecast"], "not pinned"),
    ]:
        with pytest.raises(TocsinError, match=cause):
            model_command(home, *arguments)
