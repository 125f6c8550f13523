import pytest

from models.errors import TocsinError
from pipelines.sources.official import parse
from tests.sources.samples import cells, saved, text


@pytest.mark.parametrize(
    ("name", "table", "expected"),
    [
        (
            "ebola_counts.csv",
            "Date,Day,Cases_SierraLeone,DEATHS_UNITEDSTATES\n1/15/2015,289,10030,\n1/14/2015,288,,1\n",
            [
                ("Sierra Leone", "Ebola: cases", "2015-01-15", 10030),
                ("United States", "Ebola: deaths", "2015-01-14", 1),
            ],
        ),
        (
            "countries.csv",
            "Date,Country,Confirmed,Recovered,Deaths\n2020-03-22,US,5,1,2\n",
            [("United States", "cases", "2020-03-22", 5), ("United States", "deaths", "2020-03-22", 2)],
        ),
        (
            "cholera.csv",
            "date,place,disease,cases\n2025-03-01,Ward 9,Monkeypox,4\n2025-03-01,Ward 9,,6\n",
            [("Ward 9", "mpox: cases", "2025-03-01", 4), ("Ward 9", "cholera: cases", "2025-03-01", 6)],
        ),
        ("totals.csv", "date,deaths\n2025-03-01,4\n", [("Total", "deaths", "2025-03-01", 4)]),
    ],
)
def test_each_layout(name, table, expected):
    assert cells(parse(text(table, name))) == expected


def test_daily_counts_are_not_taken_for_totals():
    with pytest.raises(TocsinError, match="no running totals"):
        parse(text("date,place,new_cases,cases_per_million\n2025-03-01,Mali,4,2\n"))


def test_real_files(real_data):
    folder = real_data / "text/ground_truth"
    rivers = cells(parse(saved(folder / "ebola_country_timeseries.csv")))
    assert ("Sierra Leone", "Ebola: cases", "2015-01-05", 10030) in rivers
    jhu = parse(saved(folder / "jhu_countries_aggregated_2021-04-16.csv"))
    assert not jhu.duplicated(["location", "variable", "date"]).any()
    assert {"South Korea", "Taiwan", "Democratic Republic of the Congo"} <= set(jhu["location"])
