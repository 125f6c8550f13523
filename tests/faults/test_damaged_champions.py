import pytest

from models.errors import TocsinError
from pipelines.registry import Registry
from pipelines.upkeep import champions
from tests.champions import FARMS, FORECAST, MAPS, damage

RESULTS = ["value", "farm_id", "risk", "geotiff"]


@pytest.mark.parametrize(("product", "how"), [(FORECAST, "altered"), (FARMS, "deleted"), (MAPS, "cut")])
def test_the_next_run_replaces_a_damaged_champion_and_gives_the_same_result(make_home, product, how):
    home = product.home(make_home)
    registry, first = Registry(home), product.run(home, product.weeks[0])
    damage(home, registry.champion(product.model), how)
    assert not registry.is_whole(registry.champion(product.model))

    again = product.run(home, product.weeks[0])
    assert again.filter(RESULTS).equals(first.filter(RESULTS))
    assert set(again["model_version"]) == {2}
    assert registry.is_whole(registry.champion(product.model))
    with pytest.raises(TocsinError, match="missing or damaged"):
        champions.roll_back(registry, product.model)

    damage(home, registry.champion(product.model), how)
    assert set(product.run(home, product.weeks[1])["model_version"]) == {3}
