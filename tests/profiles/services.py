"""The profiles' live services, played on loopback as they would answer on a given day."""

import json
import re
import tomllib

import pandas as pd

from pipelines.profiles import settings_text
from pipelines.settings import feed_options
from pipelines.sources.weather import hko
from tests.news import item, notice, rss
from tests.revisions import api_page, growing, reply
from tests.sources.test_trends import EXPLORE
from tests.sources.test_weather import monthly_file
from tests.support import wave

TERMS = tomllib.loads(settings_text("hong-kong"))["feeds"]["google_trends"]["terms"]
HTTP = "\n[http]\nretries = 0\nseconds_between_requests = 0\n"


def on_loopback(text, server):
    """Return the settings with feed NAME asking the server, under /NAME, for everything, with no pause."""
    text = re.sub(r'"https://[^/"]+', f'"{server.url}/rss', text)
    for name, table in tomllib.loads(text).get("feeds", {}).items():
        options = dict(feed_options(name, table, ""))
        lines = [f"{key} = '{server.url}/{name}'" for key in options if key.endswith("url")]
        lines += [f"{key} = 0" for key in options if key == "pause_seconds"]
        lines += ["labels = false"] * ("labels" in options)
        text = text.replace(f"\n[feeds.{name}]", "\n".join([f"\n[feeds.{name}]", *lines]))
        assert "https://" not in str(feed_options(name, tomllib.loads(text)["feeds"][name], ""))
    return text + HTTP


def reported_weeks(today):
    return wave(end=today - pd.offsets.Week(weekday=5), weeks=60)


def past_days(today):
    return pd.date_range(end=today - pd.Timedelta(days=1), periods=60)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def play_hong_kong(server, today):
    weeks, days = reported_weeks(today), past_days(today)

    def observatory(request):
        address = request.path + request.query.get("dataType", "")
        title = next(words for code, words in hko.SERIES.values() if code in address)
        return monthly_file(title, *(f"{day:%Y,%m,%d},{1010 if 'MSLP' in address else 9},C" for day in days))

    def explore(request):
        term = json.loads(request.query["req"])["comparisonItem"][0]["keyword"]
        return EXPLORE.replace('"t"', f'"{TERMS.index(term)}"')

    def timeline(request):
        points = [
            {
                "time": str(int(saturday.timestamp()) - 6 * 86400),
                "value": [int(request.query["token"]) + round(rate)],
            }
            for saturday, rate in weeks.values
        ]
        return ")]}',\n" + json.dumps({"default": {"timelineData": points}})

    def views(request):
        article = {"project": "zh.wikipedia", "article": request.path.split("/")[-4], "views": 50}
        return json.dumps({"items": [article | {"timestamp": f"{day:%Y%m%d}00"} for day in days]})

    def extract(request):
        month = days[days.strftime("%Y%m") == re.search(r"\d{6}", request.path)[0]]
        rows = [[f"{day.day}", "1010", *["9"] * 7] for day in month]
        return json.dumps({"stn": {"data": [{"month": int(month.month[0]), "dayData": rows}]}})

    server.script("/chp", csv(To=weeks["date"].dt.strftime("%d/%m/%Y"), ILI_FMC=weeks["value"]))
    server.script("/hko", observatory)
    server.script("/hko/dailyExtract", extract)
    server.script("/google_trends", "")
    server.script("/google_trends/api/explore", explore)
    server.script("/google_trends/api/widgetdata", timeline)
    server.script("/wikimedia", views)


def play_united_states(server, today):
    weeks = reported_weeks(today)

    def snapshot(request):
        level = request.query["geo_type"]
        return csv(
            signal=request.query["signal"],
            report_time=f"{today:%F}",
            geo_type=level,
            geo_value={"nation": "us", "hhs": "4", "state": "al"}[level],
            reference_time=weeks["date"],
            value=weeks["value"],
        )

    alabama = {"location": "01", "location_name": "Alabama"}
    first_reports = csv(
        as_of=weeks["date"][:-1],
        target="wk inc flu hosp",
        target_end_date=weeks["date"][:-1],
        observation=weeks["value"][:-1] * 0.9,
        **alabama,
    )
    server.script("/fluview", snapshot)
    server.script("/flusight/time-series", first_reports)
    server.script("/flusight/target-hospital", csv(**weeks, **alabama, weekly_rate=1))
    server.script("/flusight/target-ed", csv(date=weeks["date"], value=0.02, **alabama))


def play_news(server, fridays):
    """An outbreak with a notice, a story and a revision on the eve of each Friday so far."""
    eves = [f"{friday - pd.Timedelta(days=1):%F}" for friday in fridays]
    text = "<p>Malawi has reported a total of {} cases of cholera in an outbreak in Lilongwe.</p>"
    notices = [notice(f"DON{n}", day, Overview=text.format(10 * n)) for n, day in enumerate(eves, 1)]
    server.script("/who_don", json.dumps({"value": notices}))
    server.script("/rss", rss(*(item(f"Clinics open late from {day}", link="", date=day) for day in eves)))
    server.script("/mediawiki", reply(api_page(growing(len(eves), eves[0], days=7))))
