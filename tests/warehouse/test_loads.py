import datetime as dt

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from models.known import known_by
from pipelines.warehouse import schema
from pipelines.warehouse.facts import read_releases
from pipelines.warehouse.loads import add_load, retract, store_contents

WEEKS = pd.date_range("2025-01-04", periods=2, freq="7D", unit="us")
RELEASES = pd.date_range("2025-02-01", periods=4, unit="us")

# A load states values by (week, release); few choices make repeats and reversals common.
a_load = st.dictionaries(
    st.tuples(st.sampled_from(list(WEEKS)), st.sampled_from(list(RELEASES))),
    st.sampled_from([1.0, 2.0]),
    min_size=1,
    max_size=3,
)


def store(connection, statements):
    rows = pd.DataFrame(
        [(*key, value) for key, value in statements.items()], columns=["date", "known_at", "value"]
    )
    rows = rows.assign(location="HK", variable="rate", days=7, problem="", known_at_estimated=False)
    load_id = add_load(
        connection, source="ili", name="file", status="stored", arrived_at=dt.datetime(2025, 3, 1)
    )
    store_contents(connection, load_id, rows, rows, read_releases(connection, "ili"))
    return load_id


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.one_of(a_load, a_load, st.integers(0, 5)), min_size=2, max_size=6))
def test_loads_and_retractions_in_any_order_match_keeping_every_statement(warehouse, steps):
    active = {}
    with warehouse.writing() as connection:
        for table in (schema.observations, schema.load_contents, schema.loads):
            connection.execute(table.delete())
        for step in steps:
            if isinstance(step, dict):
                active[store(connection, step)] = step
            elif active:
                load_id = list(active)[step % len(active)]
                retract(connection, load_id)
                del active[load_id]
        stored = read_releases(connection, "ili")

    everything = sorted(
        (at, n, week, value) for n, load in active.items() for (week, at), value in load.items()
    )
    for cutoff in RELEASES:
        expected = {week: value for at, _, week, value in everything if at <= cutoff}
        assert known_by(stored, cutoff).set_index("date")["value"].to_dict() == expected


def test_only_changes_are_stored(warehouse):
    with warehouse.writing() as connection:
        store(connection, {(WEEKS[0], RELEASES[0]): 1.0, (WEEKS[1], RELEASES[0]): 1.0})
        store(connection, {(WEEKS[0], RELEASES[1]): 1.0, (WEEKS[1], RELEASES[1]): 2.0})
        assert read_releases(connection, "ili")["value"].tolist() == [1.0, 1.0, 2.0]
