import pandas as pd
import pytest

from models.forecast.hubverse import to_hubverse
from models.forecast.quantiles import LEVELS
from pipelines.products.forecast import PRODUCT
from pipelines.products.forecast.scores import awaiting_truth, update_scores
from pipelines.warehouse.editions import Edition, publish
from pipelines.warehouse.exports import read_export
from pipelines.warehouse.loads import retract
from pipelines.warehouse.schema import forecast_score_rows
from tests.support import day
from tests.warehouse.test_loads import RELEASES, WEEKS, store


def test_scores_come_with_the_truth_and_go_with_it(warehouse):
    baseline = pd.DataFrame({"level": LEVELS, "value": 10.0}).assign(
        reference_date=WEEKS[0], location="HK", horizon=1, target_end_date=WEEKS[1]
    )
    rows = awaiting_truth(to_hubverse(baseline.assign(value=4.0), "rate"), baseline)
    edition = Edition(PRODUCT, day("2025-02-02"), "key", "run", 1, "method", "", False)
    publish(warehouse, edition, [], {forecast_score_rows: rows})
    with warehouse.writing() as connection:
        store(
            connection, {(WEEKS[1], RELEASES[0]): 1, (WEEKS[1], RELEASES[1]): 2, (WEEKS[1], RELEASES[2]): 3}
        )

    assert [update_scores(warehouse) for _ in range(2)] == [1, 0]
    scores = read_export(warehouse, "forecast_scores")[["observed", "wis", "baseline_wis", "skill"]]
    assert list(scores.iloc[0]) == pytest.approx([2, 2, 8, 0.75])

    with warehouse.writing() as connection:
        retract(connection, 1)
    assert [update_scores(warehouse) for _ in range(2)] == [1, 0]
    assert read_export(warehouse, "forecast_scores").empty
