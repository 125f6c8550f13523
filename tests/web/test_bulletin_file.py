"""The bulletin as a file, in a browser."""

import datetime as dt

import pandas as pd
import pytest

from pipelines import clock
from pipelines.products.forecast.scores import update_scores
from pipelines.web.bulletin.page import write_bulletin
from tests import news
from tests.support import export, load, run, wave

TODAY = clock.now().date()
HOSTILE = "</td></script><img src=x onerror=window.attacked=1><script>window.attacked=1</script> $x^$"


@pytest.fixture
def opened(browser):
    """Open a home's file. At the end it must have asked for nothing else, and run no stranger's script."""
    page, problems = browser.new_page(viewport={"width": 380, "height": 800}), []
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url)
    )
    page.on("pageerror", lambda error: problems.append(error))

    def opened(home, day=TODAY):
        page.goto(write_bulletin(home, day).as_uri())
        return page

    yield opened
    assert not problems
    assert not page.evaluate("window.attacked")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")


def test_an_empty_home_says_so(opened, home):
    assert "Nothing has been published" in opened(home).inner_text("#summary")


def test_hostile_text_stays_text_and_events_can_be_filtered(opened, home):
    hostile = news.report("a", str(TODAY), evidence=HOSTILE, place=HOSTILE, latitude=-14.0, longitude=33.8)
    others = [news.report(f"n{n}", str(TODAY), disease=f"fever {n}", cases=n + 1) for n in range(1100)]
    news.add(home, hostile | {"url": "javascript:window.attacked=1"}, *others[:60])
    news.publish(home, str(TODAY))
    page = opened(home)
    rows = page.locator("#event-table tbody tr:visible")
    assert rows.count() == 50
    page.fill("#words", "CHOLERA malawi")
    assert rows.count() == 1
    assert HOSTILE in rows.inner_text()
    assert rows.locator("a").count() == 0

    news.add(home, *others[60:])
    news.publish(home, str(TODAY))
    assert "101 more are in the view" in opened(home).inner_text("#events")


def test_a_place_can_be_chosen_and_an_old_forecast_is_marked(opened, home):
    series = wave("2025-03-15")
    load(
        home,
        pd.concat(
            [
                series.assign(location=name, value=series["value"] * size)
                for name, size in (("North", 9), ("<b>$S^$", 1))
            ]
        ),
    )
    for as_of in "2025-03-07", "2025-03-21":
        run(home, as_of)
    update_scores(home.warehouse)
    page = opened(home, dt.date(2025, 3, 21))
    assert page.locator("[data-place]:visible h3").all_inner_texts() == ["North"]
    page.select_option("#place", "<b>$S^$")
    assert page.locator("[data-place]:visible h3").all_inner_texts() == ["<b>$S^$"]
    assert "the 95% interval held" in page.inner_text("#forecast")
    assert f"version {export(home, 'forecasts')['model_version'].iloc[-1]}" in page.inner_text("#sources")
    assert "Out of date: the forecast" in opened(home).inner_text("#summary")


def test_a_replay_of_an_earlier_day_leaves_its_weeks_file(opened, home):
    opened(home, dt.date(2025, 3, 21))
    assert "21 Mar 2025" in opened(home, dt.date(2025, 3, 18)).inner_text("header")
