"""The pages as `tocsin up` serves them, in a browser."""

import re
import shutil

import httpx
import pytest
from playwright.sync_api import expect

from pipelines.clock import now
from pipelines.home import Home
from pipelines.launch.environment import airflow_url
from pipelines.launch.scheduler import Scheduler
from pipelines.users import set_login
from tests import maps, news
from tests.loopback import Loopback, Reply
from tests.support import export, free_ports, load, servers, tocsin

HOSTILE = "<img src=x onerror=window.attacked=1></blockquote><script>window.attacked=1</script>"


@pytest.fixture(scope="module")
def site(tmp_path_factory, mlflow_template):
    """Yield a home with two reports waiting, and its logins' passwords."""
    home = Home.create(tmp_path_factory.mktemp("pages"), maps.SETTINGS + free_ports())
    shutil.copy(mlflow_template, home.path)
    maps.write_covariates(home.path / "covariates")
    load(home, maps.reports("old", 80), "occurrences", "2025-02-02")
    maps.run(home, "2025-02-03")
    odd = maps.reports("odd", 2, (16, 18), "2025-02-08", evidence=HOSTILE, url="javascript:window.attacked=1")
    load(home, odd, "occurrences", "2025-02-09")
    maps.run(home, "2025-02-10")
    news.add(home, news.report("story", str(now().date()), cases=900, evidence=HOSTILE))
    news.publish(home, str(now().date()))
    passwords = {
        role: tocsin(home.path, "user", "add", f"a-{role}", "--role", role).stdout.split()[-1]
        for role in ("viewer", "reviewer")
    }
    passwords["leaver"] = set_login(home, "a-leaver", "reviewer")
    with servers(home):
        # Its own run would train a news model, which these tests have no use for.
        Scheduler(home).ask("PATCH", "/api/v2/dags/outbreak_events", {"is_paused": True})
        yield home, passwords


def logged_in(browser, site, who):
    home, passwords = site
    page = browser.new_context().new_page()
    page.set_default_timeout(60_000)
    page.goto(airflow_url(home))
    page.locator("input[name=username]").fill(f"a-{who}")
    page.locator("input[name=password]").fill(passwords[who])
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Dags").first.wait_for()
    return page


def client(site, who):
    home, passwords = site
    http = httpx.Client(base_url=airflow_url(home), timeout=120, trust_env=False)
    login = http.post("/auth/token", json={"username": f"a-{who}", "password": passwords[who]})
    http.cookies["_token"] = login.json()["access_token"]
    return http


def test_no_login_a_viewer_and_another_site_change_nothing(browser, site):
    home, _ = site
    address, form = f"{airflow_url(home)}/tocsin/review", {"report": "odd0", "answer": "valid"}
    viewer, reviewer, leaver = (client(site, who) for who in ("viewer", "reviewer", "leaver"))
    token = re.search(r'name="token" value="(\w+)"', leaver.get(address).text)[1]
    for path in "review", "bulletin", "correct", "docs", "openapi.json":
        assert httpx.get(f"{airflow_url(home)}/tocsin/{path}").status_code == 401
    assert httpx.post(address, data=form | {"token": token}).status_code == 401
    assert "cannot answer" in viewer.get(address).text
    wrong = {"event": export(home, "events")["event_id"][0], "wrong": "yes", "token": token}
    assert viewer.post("/tocsin/correct", data=wrong).status_code == 403
    assert "correct?" not in viewer.get("/tocsin/bulletin").text
    tocsin(home.path, "user", "remove", "a-leaver")
    for http in viewer, reviewer, leaver:
        assert http.post(address, data=form | {"token": token}).status_code == 403
    assert reviewer.patch("/api/v2/dags/disease_maps", json={"is_paused": True}).status_code == 403

    page = logged_in(browser, site, "reviewer")
    fields = "".join(f'<input name="{name}" value="{value}">' for name, value in form.items())
    with Loopback() as elsewhere:
        forged = f'<!doctype html><form method="post" action="{address}">{fields}<button>Win</button></form>'
        elsewhere.script("/", Reply(forged.encode(), headers={"Content-Type": "text/html"}))
        page.goto(elsewhere.url)
        with page.expect_response(address) as refusal:
            page.get_by_role("button").click()
    assert refusal.value.status == 403
    assert export(home, "reviews").empty
    assert export(home, "corrections").empty


def test_a_reviewer_answers_from_the_keyboard_and_the_next_run_uses_it(browser, site):
    home, _ = site
    page = logged_in(browser, site, "reviewer")
    page.get_by_role("link", name="Review reports").click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("blockquote")).to_have_text(HOSTILE, timeout=60_000)
    assert frame.locator("a[href^=javascript]").count() == 0
    assert not any(each.evaluate("window.attacked") for each in page.frames)
    answered = []
    for key, left in ("v", "1 waiting"), ("i", "0 waiting"):
        answered.append(frame.locator("input[name=report]").input_value())
        page.keyboard.press(key)
        expect(frame.get_by_role("status")).to_contain_text(left, timeout=60_000)
        page.frames[-1].wait_for_load_state()
    assert set(export(home, "reviews")["reviewer"]) == {"a-reviewer"}

    tocsin(home.path, "run", "--only", "disease_maps")
    reports = maps.view(home, "occurrences", str(now().date())).set_index("report_id")
    assert reports.loc[answered, ["status", "weight"]].values.tolist() == [["accepted", 1], ["rejected", 0]]


def test_a_link_to_an_article_opens_a_tab(browser, site):
    page = logged_in(browser, site, "viewer")
    page.context.route("https://news.example/*", lambda route: route.fulfill(body="The story"))
    page.get_by_role("link", name="Bulletin", exact=True).click()
    link = page.frame_locator("iframe").get_by_role("link", name="news.example")
    link.wait_for()
    page.frames[-1].wait_for_load_state()
    with page.context.expect_page() as tab:
        link.click()
    expect(tab.value.locator("body")).to_have_text("The story")
    assert tab.value.evaluate("window.opener") is None


def test_the_bulletin_shows_earlier_weeks_and_takes_a_correction(browser, site):
    home, _ = site
    page = logged_in(browser, site, "reviewer")
    page.get_by_role("link", name="Bulletin", exact=True).click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("#event-table")).to_contain_text(HOSTILE, timeout=60_000)
    frame.get_by_role("link", name="Correct", exact=True).click()
    frame.get_by_label("Cases").fill("ninety")
    frame.get_by_role("button", name="Save the correction").click()
    expect(frame.get_by_role("alert")).to_contain_text("whole number", timeout=60_000)
    frame.get_by_label("Cases").fill("90")
    frame.get_by_role("button", name="Save the correction").click()
    expect(frame.get_by_role("status")).to_contain_text("Saved", timeout=60_000)
    assert export(home, "corrections")[["reviewer", "changes"]].values.tolist() == [
        ["a-reviewer", {"cases": 90}]
    ]

    frame.get_by_role("link", name="Back to the bulletin").click()
    frame.locator("select[name=date]").select_option("2025-02-03")
    frame.get_by_role("button", name="Show").click()
    expect(frame.locator("#maps h2")).to_contain_text("3 Feb 2025", timeout=60_000)
    assert not any(each.evaluate("window.attacked") for each in page.frames)
