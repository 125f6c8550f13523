import pandas as pd
import pytest

from pipelines.sources.ili import flusight, parse
from tests.loopback import Reply
from tests.sources.samples import FIRST_RUN, LATER_RUN, cells, files_before_failure, saved, text

ADMISSIONS = """date,location,location_name,value,weekly_rate
2025-03-08,01,Alabama,40,0.8
2025-03-08,02,Alaska,NA,NA
2025-03-08,US,US,900,0.3
"""
ED_VISITS = "date,location_name,value,location\n2025-03-08,Alabama,0.02,01\n2025-03-08,US,0.03,US\n"
RELEASES = """as_of,target,target_end_date,location,location_name,observation,weekly_rate
2024-11-16,wk inc flu hosp,2024-11-16,01,Alabama,30,0.6
2025-07-05,wk inc flu hosp,2025-07-05,01,Alabama,5,0.1
2025-07-23,wk inc flu hosp,2025-07-19,01,Alabama,4,0.1
2025-07-23,wk inc flu prop ed visits,2025-07-19,01,Alabama,0.001,NA
"""


@pytest.mark.parametrize("alabama", [",01,", ",1,"])
def test_admissions_keep_their_fips_codes_even_after_a_spreadsheet(alabama):
    facts = parse(text(ADMISSIONS.replace(",01,", alabama)))
    assert cells(facts) == [("01", "admissions", "2025-03-08", 40), ("US", "admissions", "2025-03-08", 900)]
    assert facts["released"].isna().all()


def test_emergency_visits_are_a_variable_of_their_own():
    assert cells(parse(text(ED_VISITS)))[0] == ("01", "ed_visits_share", "2025-03-08", 0.02)


def test_no_release_is_known_before_it_came_out():
    facts = parse(text(RELEASES))
    assert facts["variable"].tolist() == ["admissions"] * 3 + ["ed_visits_share"]
    assert facts["released"].astype(str).tolist() == ["2024-11-23", "2025-07-12", "2025-07-23", "2025-07-23"]


@pytest.mark.parametrize(
    "table",
    [
        "as_of,date,location,value\n2024-11-23,2024-11-16,01,30",
        "date,location,location_name,value\n2024-11-16,01,Alabama,30",
        "date,location,location_name,value,weekly_rate\n2024-11-16,BY,Bavaria,30,0.2",
    ],
)
def test_a_table_that_only_resembles_the_hubs_stays_plain(table):
    assert parse(text(table))["variable"].tolist() == ["value"]


def test_the_feed_loads_earlier_releases_only_at_first_and_dates_the_current_files(server, client):
    server.script("/time-series.csv", RELEASES)
    server.script("/target-hospital-admissions.csv", ADMISSIONS)
    server.script("/target-ed-visits-prop.csv", ED_VISITS, Reply(status=404))
    options = flusight.Options(url=server.url)
    releases, *current = map(parse, flusight.fetch(client, options, FIRST_RUN))
    assert releases["released"].nunique() == 3
    assert set(pd.concat(current)["released"]) == {pd.Timestamp(FIRST_RUN.today)}

    (later,) = files_before_failure(flusight.fetch(client, options, LATER_RUN), "ed-visits.*HTTP 404")
    assert set(parse(later)["variable"]) == {"admissions"}
    assert [request.path for request in server.requests].count("/time-series.csv") == 1


def test_the_real_admissions_file_matches_its_release(real_data):
    folder = real_data / "forecast/flusight"
    facts = parse(saved(folder / "hub/target-hospital-admissions_2025-01-11.csv"))
    assert set(zip(facts["variable"], facts["problem"], strict=True)) == {("admissions", "")}
    assert facts["location"].nunique() == 53
    releases = pd.read_csv(folder / "vintages.csv.gz", dtype={"location": str}, parse_dates=["date"])
    release = releases.query("as_of == '2025-01-18'").dropna()
    assert len(release.merge(facts, on=["location", "date", "value"])) == len(facts)
