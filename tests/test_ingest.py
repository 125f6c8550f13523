import pandas as pd
import pytest

from models.errors import TocsinError
from models.known import known_by
from pipelines.clock import now
from pipelines.ingest import ingest
from pipelines.sources.base import RawFile
from pipelines.warehouse.loads import retract
from tests.support import as_file, at, export, load, wave


def known(home, date, source="ili"):
    return known_by(export(home, source), at(date).cutoff).sort_values("date")["value"].tolist()


def test_a_file_is_archived_unchanged_even_if_it_is_refused(home):
    body = b"<html>Service unavailable</html>"
    with pytest.raises(TocsinError, match=r"flu\.csv"):
        ingest(home, "ili", RawFile("flu.csv", body))
    record = export(home, "loads").iloc[0]
    assert record["status"] == "rejected"
    assert home.archive.get(record["sha256"]) == body


def test_the_archive_can_be_any_fsspec_location_and_rebuilds_the_facts(make_home):
    first = make_home("[storage]\narchive = 'memory://archive'", "first")
    load(first, wave(), known_at="2025-03-20")
    second = make_home(name="second")
    for record in export(first, "loads").itertuples():
        file = RawFile(record.name, first.archive.get(record.sha256))
        ingest(second, record.source, file, record.stated_known_at.date())
    pd.testing.assert_frame_equal(export(first, "ili"), export(second, "ili"))


def test_known_at_is_the_release_date_before_the_stated_one(home):
    load(home, "date,value,as_of\n2025-03-01,1,2025-03-06\n2025-03-08,2,\n", known_at="2025-03-20")
    assert export(home, "ili")["known_at"].dt.strftime("%m-%d").tolist() == ["03-06", "03-20"]


def test_only_the_first_load_of_a_series_is_estimated(home):
    load(home, "date,location,value\n2025-03-01,A,1\n2025-03-08,A,2\n")
    load(home, "date,location,value\n2025-03-08,A,3\n2025-03-15,A,4\n2025-03-15,B,5\n")
    facts = export(home, "ili")
    assert facts.set_index("value")["known_at_estimated"].to_dict() == {
        1: True,
        2: True,
        3: False,
        4: False,
        5: True,
    }
    assert known(home, "2025-03-12") == [1]
    assert known(home, "2025-03-20") == [1, 2, 5]


def test_an_old_release_imported_late_does_not_undo_a_newer_undated_one(home):
    load(home, "date,value\n2025-03-01,2\n2025-03-08,3\n")
    load(home, "date,value\n2025-03-01,1\n", known_at="2025-03-07")
    assert known(home, "2025-03-08") == [1]
    assert known(home, "2999-01-01") == [2, 3]


def test_a_dated_correction_outlasts_the_undated_history_before_it(home):
    load(home, "date,value\n2025-03-01,2\n2025-03-08,3\n")
    load(home, "date,value\n2025-03-01,1\n", known_at="2025-03-20")
    assert known(home, "2999-01-01") == [1, 3]


def test_a_source_can_revert_its_mistake_but_not_go_back_a_week(home):
    right, wrong = "date,value\n2025-03-01,5.6\n", "date,value\n2025-03-01,56\n"
    for release in (right, wrong, right):
        load(home, release)
    assert known(home, "2999-01-01") == [5.6]
    for release in ("date,value\n2025-03-01,5.8\n2025-03-08,6\n", right):
        load(home, release)
    assert known(home, "2999-01-01") == [5.8, 6]


def test_a_history_split_among_files_is_one_first_load(home):
    start = now()
    for part in (wave()[:60], wave()[60:]):
        ingest(home, "ili", as_file(part), batch_start=start)
    assert len(known(home, "2025-03-20")) == 130


def test_a_week_dated_by_its_start_is_stored_by_its_end(home):
    load(home, "Week beginning (Monday),cases\n2025-03-03,1\n2025-03-10,2\n")
    assert export(home, "ili")["date"].dt.day.tolist() == [9, 16]


@pytest.mark.parametrize(
    ("source", "text", "cause"),
    [
        ("ili", "date,value,other\n2025-03-01,12.5,3\n2025-03-08,1", "stops in the middle"),
        ("ili", "Category: All\n\nWeek,flu: (Peru)\n2025-03-02,5\n2025-03-09,6\n", "as `trends`"),
        ("trends", "From,To,ILI_FMC\n23/02/2025,01/03/2025,7.2\n", "as `ili`"),
    ],
)
def test_a_cut_file_or_another_sources_file_is_refused(home, source, text, cause):
    with pytest.raises(TocsinError, match=cause):
        load(home, text, source)


def test_a_revision_is_a_new_row_and_can_be_retracted(home):
    load(home, "date,value\n2025-03-01,1\n", known_at="2025-03-06")
    wrong = load(home, "date,value\n2025-03-01,2\n", known_at="2025-03-13")
    assert (known(home, "2025-03-12"), known(home, "2025-03-13")) == ([1], [2])
    with home.warehouse.writing() as connection:
        retract(connection, wrong)
    assert known(home, "2025-03-13") == [1]
    ingest(home, "ili", as_file("date,value\n2025-03-01,2\n"), feed="chp")
    assert known(home, "2999-01-01") == [1]


def test_a_release_sent_again_adds_nothing(home):
    first = load(home, wave(), known_at="2025-03-20")
    assert load(home, wave(), known_at="2025-03-27") == first
    load(home, wave().iloc[::-1], known_at="2025-03-27")
    assert set(export(home, "ili")["load_id"]) == {first}


def test_bad_cells_are_quarantined_with_their_reasons(home):
    bad = "2025-03-22,-4\n2025-03-29,many\n4026-01-03,5\n2025-04-05,6\n2025-04-05,7\n2025-04-19,8\n"
    load(home, wave().to_csv(index=False) + bad, known_at="2025-04-10")
    reasons = export(home, "quarantine").set_index("line")["reason"].sort_index()
    assert reasons.index.tolist() == list(range(132, 138))
    for reason, words in zip(
        reasons, ["between 0", "many", "", "two values", "two values", "not ended"], strict=True
    ):
        assert reason
        assert words in reason
    assert len(export(home, "ili")) == 130
    assert (home.data_docs / "index.html").exists()


def test_each_weather_variable_has_its_own_range(home):
    days = pd.DataFrame({"date": pd.date_range("2025-01-01", periods=9), "humidity": 80, "pressure": 1010})
    days.loc[2, "humidity"] = 180
    load(home, days, "weather")
    assert export(home, "quarantine")[["variable", "value"]].values.tolist() == [["humidity", 180]]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda series: series.assign(value=-series["value"]), "130 of 130 values are bad"),
        (lambda series: series.assign(value=10 * series["value"]), "10 times the values stored"),
        (lambda series: series.assign(date=series["date"] + pd.Timedelta(days=1)), "another weekday"),
    ],
)
def test_a_bad_batch_leaves_the_last_good_data(home, spoil, cause):
    load(home, wave())
    before = export(home, "ili")
    with pytest.raises(TocsinError, match=cause):
        load(home, spoil(wave()))
    pd.testing.assert_frame_equal(export(home, "ili"), before)
    assert export(home, "loads")["status"].tolist() == ["stored", "rejected"]


def test_trends_downloads_are_chained_and_a_needed_link_cannot_be_retracted(home):
    def download(start, values, known_at):
        weeks = pd.DataFrame(
            {"Week": pd.date_range(start, periods=len(values), freq="7D"), "flu: (Hong Kong)": values}
        )
        return load(home, weeks, "trends", known_at)

    download("2025-01-05", [50, 100], "2025-01-20")
    link = download("2025-01-12", [50, 100], "2025-01-27")
    download("2025-01-19", [100, 25], "2025-02-03")
    assert known(home, "2025-02-03", "trends") == [50, 100, 200, 50]
    with pytest.raises(TocsinError, match="retract it first"), home.warehouse.writing() as connection:
        retract(connection, link)
    assert known(home, "2025-02-03", "trends") == [50, 100, 200, 50]


def test_an_undated_file_is_not_backdated_ahead_of_real_releases(home):
    start = now()
    for text in ("date,value,as_of\n2025-03-01,1,2025-03-05\n", "date,value\n2025-03-01,2\n"):
        ingest(home, "ili", as_file(text), batch_start=start)
    assert known(home, "2025-03-20") == [1]


def test_a_named_variable_stands_beside_the_others(home):
    load(home, wave())
    ingest(home, "ili", as_file(wave("2019-03-16")), variable="older")
    assert export(home, "ili")["variable"].value_counts().to_dict() == {"older": 130, "value": 130}
