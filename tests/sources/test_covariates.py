import pytest

from pipelines.sources.covariates import parse_covariates
from tests.sources.samples import cells, text
from tests.sources.test_pageviews import REPLY
from tests.sources.test_weather import monthly_file


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (monthly_file("Mean Relative Humidity", "2025,1,1,80,C"), ("HK", "humidity", "2025-01-01", 80)),
        ('{"daily": {"time": ["2025-01-01"], "cloud_cover_mean": [5]}}', ("all", "cloud", "2025-01-01", 5)),
        (REPLY, ("all", "en.wikipedia/HIV/AIDS", "2025-03-01", 12)),
        ("Week,rain: (Canada)\n2025-01-05,<1", ("CA", "rain", "2025-01-11", 0.5)),
        ("Date,Cough\n2025-01-05,4", ("all", "cough", "2025-01-11", 4)),
        ("week_ending,Cough\n2025-01-05,4", ("all", "cough", "2025-01-05", 4)),
    ],
)
def test_each_kind_of_file_is_recognised(content, expected):
    assert cells(parse_covariates(text(content))) == [expected]


def test_other_columns_are_kept_beside_the_weather():
    facts = parse_covariates(text("date,tmax,Holiday\n2025-01-01,20,1\n2025-01-02,21,0"))
    assert facts["variable"].unique().tolist() == ["temperature_max", "holiday"]
    assert set(facts["days"]) == {1}
