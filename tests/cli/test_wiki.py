import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from models.errors import TocsinError
from pipelines.products.events import training
from pipelines.products.wikipedia import model
from tests.news import labels_in
from tests.revisions import TITLE, growing, untrained, xml
from tests.support import command, table_of

SENTENCE = "The ministry has reported 12 cases of cholera."
IMPORTS = """
import sys, pipelines.cli, pipelines.products.events.training
from pipelines.products.wikipedia import files, model, plots, series
sys.exit("torch" in sys.modules)
"""


@pytest.fixture
def wiki(home, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "champion_version", lambda home: 1)
    monkeypatch.setattr(model, "load_model", lambda home, version: untrained())
    monkeypatch.chdir(tmp_path)
    revisions = [replace(r, text=f"{SENTENCE}\n\n{r.text}") for r in growing(2, days=2)]
    (tmp_path / "history.xml").write_bytes(xml(revisions))
    (tmp_path / "cholera.csv").write_text("date,place,cases\n2025-03-01,Malawi,13\n2025-03-03,Malawi,23\n")
    (tmp_path / "measles.csv").write_text("date,place,cases\n2025-03-01,Malawi,13\n")
    return lambda *options: command("wiki", "history.xml", *options, "--home", home.path)


def test_it_prints_the_documented_columns(wiki):
    assert wiki().stdout.splitlines() == [
        "article,revision,place,date,measure,basis,value,origin,flag",
        f"{TITLE},1,Malawi,2025-03-01,cases,cumulative,10,table,",
        f"{TITLE},2,Malawi,2025-03-03,cases,cumulative,20,table,",
    ]
    daily = table_of(wiki("--daily"))
    assert daily[["value", "interpolated"]].values.tolist() == [[10, False], [15, True], [20, False]]


def test_it_scores_and_plots_each_version(wiki, tmp_path):
    wiki("--official", "cholera.csv", "--errors", "errors.csv", "--plot", "errors.png")
    assert pd.read_csv("errors.csv")[["revision", "days", "rmse"]].values.tolist() == [[1, 1, 3], [2, 3, 3]]
    assert (tmp_path / "errors.png").read_bytes().startswith(b"\x89PNG")


def test_its_sentences_can_be_imported_as_labels(wiki, home, tmp_path):
    wiki("--sentences", "draft.jsonl")
    assert set(json.loads((tmp_path / "draft.jsonl").read_text())) == {"id", "text", "counts"}
    command("import", "labels", "draft.jsonl", "--home", home.path)
    assert [(labelled.text, labelled.counts) for labelled in labels_in(home)] == [(SENTENCE, ())]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--errors errors.csv", "--official goes with"),
        ("--official cholera.csv --plot errors.gif", r"must end in \.png"),
        ("--official cholera.csv --errors cholera.csv", "already read or written"),
        ("--official measles.csv --errors errors.csv", "shares no disease"),
        ("missing.xml", "Cannot read missing.xml"),
    ],
)
def test_a_mistake_gets_a_clear_error(wiki, options, cause):
    with pytest.raises(TocsinError, match=cause):
        wiki(*options.split())


def test_it_does_not_import_torch():
    subprocess.run([sys.executable, "-c", IMPORTS], check=True)
