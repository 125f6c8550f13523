"""A new user's first commands, in one home, so that the whole starter corpus is trained on only once."""

import datetime as dt
import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from models.errors import TocsinError
from pipelines.clock import now
from pipelines.home import Home
from pipelines.products.events.training import NO_ENCODER
from pipelines.registry import Registry
from tests.loopback import Loopback, Reply
from tests.news import OTHER_STORY, STORY, item, lines, page, rss
from tests.support import command, export, tocsin

RECIPE = "Whisk the eggs with the sugar, fold in the flour, and bake the cake for half an hour."
SETTINGS = """
[news]
encoder = '{folder}/no encoder'
learning_curve = []

[http]
retries = 0
seconds_between_requests = 0
private_networks = ['127.0.0.1']

[feeds.rss]
urls = ['{url}/feed', '{url}/other']
"""
PREDICT = """
import sys, mlflow, pandas
mlflow.set_tracking_uri(sys.argv[1])
model = mlflow.pyfunc.load_model("models:/news@champion")
print(model.predict(pandas.DataFrame({"id": ["z", "a"], "text": sys.argv[2:]})).to_json(orient="records"))
"""


@pytest.fixture(scope="module")
def server():
    with Loopback() as loopback:
        yield loopback


@pytest.fixture(scope="module")
def first(tmp_path_factory, mlflow_template, server):
    """`tocsin extract` in a home with no model, on files of which a line and a whole one are bad."""
    folder = tmp_path_factory.mktemp("news")
    home = Home.create(folder / "home", SETTINGS.format(folder=folder, url=server.url))
    shutil.copy(mlflow_template, home.path)
    good = lines({"id": "z", "text": STORY}, {"id": "a", "text": RECIPE}, {"id": 7, "text": ""}).body
    files = {
        "news.jsonl": good + b'{"text": "cut\n' + lines({"text": OTHER_STORY}).body,
        "report.pdf": b"%PDF-1.4 and no more",
        "page.html": page().encode(),
    }
    for name, body in files.items():
        (folder / name).write_bytes(body)
    done = tocsin(home.path, "extract", *(folder / name for name in files), succeeds=False)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    return SimpleNamespace(home=home, page=folder / "page.html", found=found, log=done.stderr)


def versions(home):
    return len(Registry(home).client.search_model_versions("name = 'news'"))


def test_extract_keeps_order_and_ids_and_names_what_it_leaves_out(first):
    assert [found["id"] for found in first.found] == ["z", "a", 7, "news.jsonl:5", "page.html"]
    for named in ("news.jsonl, line 4", "report.pdf is a damaged PDF", "2 of the files or lines", NO_ENCODER):
        assert named in first.log


def test_extract_tells_a_plain_report_from_other_text(first):
    report, recipe, empty, *_ = first.found
    assert [found["outbreak"] for found in (report, recipe, empty)] == [True, False, False]
    assert {"disease": "cholera", "country": "MWI", "cases": 412}.items() <= report["events"][0].items()
    assert report["events"][0]["evidence"] in STORY
    assert "412" in STORY[report["counts"][0]["start"] : report["counts"][0]["end"]]


def test_extract_trains_only_once(first, tmp_path):
    assert "no usable news model" in first.log
    command("extract", first.page, "--out", tmp_path / "found.jsonl", "--home", first.home.path)
    assert json.loads((tmp_path / "found.jsonl").read_text())["events"] == first.found[-1]["events"]
    assert versions(first.home) == 1


@pytest.mark.parametrize(
    ("out", "cause"), [("a.jsonl", "No document"), ("a.csv", "JSON Lines only"), ("empty.txt", "to read")]
)
def test_extract_refuses_before_it_trains_or_writes(home, tmp_path, out, cause):
    (tmp_path / "empty.txt").touch()
    with pytest.raises(TocsinError, match=cause):
        command("extract", tmp_path / "empty.txt", "--out", tmp_path / out, "--home", home.path)
    assert (versions(home), list(tmp_path.glob("a.*"))) == (0, [])


def test_the_champion_predicts_in_a_new_process_with_no_home(first, tmp_path):
    arguments = [sys.executable, "-c", PREDICT, first.home.mlflow_url, STORY, RECIPE]
    # MLflow leaves the addresses of the last home that was opened in the environment.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW")}
    printed = subprocess.check_output(arguments, cwd=tmp_path, env=environment)
    for predicted, extracted in zip(json.loads(printed), first.found[:2], strict=True):
        assert predicted == extracted | {"score": pytest.approx(extracted["score"], abs=1e-4)}


def test_the_dags_publish_what_the_poll_took_in_even_while_a_feed_is_down(first, server):
    def story(name, days_ago):
        return item("Cholera spreads", f"{server.url}/{name}", now().date() - dt.timedelta(days=days_ago))

    home = first.home
    server.script("/feed", rss(story("older", 10)), rss(story("newer", 1)))
    server.script("/other", rss(), Reply(status=503))
    server.script("/older", page())
    server.script("/newer", page(STORY.replace("412", "530")))
    assert "poll_feeds: success" in tocsin(home.path, "run", "--only", "poll_feeds").stderr
    assert (len(export(home, "news")), len(export(home, "events"))) == (1, 0)

    assert "task load_news failed" in tocsin(home.path, "run").stderr
    event = export(home, "events").squeeze()
    told = event[["status", "disease", "country", "cases", "articles", "url"]].tolist()
    assert told == ["updated", "cholera", "MWI", 530, 2, f"{server.url}/newer"]
    assert event["notes"] == f"{NO_ENCODER} Loading news failed in this run."
    assert (event["model_version"], versions(home)) == (1, 1)

    server.requests.clear()
    tocsin(home.path, "run", "--only", "outbreak_events", "--as-of", now().date() - dt.timedelta(days=7))
    replayed = export(home, "events").query("is_current == 0").squeeze()
    assert replayed[["event_id", "status", "cases"]].tolist() == [event["event_id"], "new", 412]
    assert server.requests == []
