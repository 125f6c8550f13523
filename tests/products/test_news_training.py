"""When the news model is retrained. A slice of the starter corpus keeps each contest short."""

import pytest

from models.errors import TocsinError
from models.text.classifier import BASELINE, DEFAULT, WITHOUT_ENCODER
from models.text.documents import Document
from pipelines.clock import RunTime
from pipelines.products.events import training
from pipelines.registry import Registry
from pipelines.warehouse.loads import retract
from tests.news import STORY, add
from tests.support import at, command


@pytest.fixture(autouse=True)
def little_corpus(monkeypatch):
    for name, size in ("starter_documents", 50), ("starter_sentences", 50):
        whole = getattr(training, name)()
        monkeypatch.setattr(training, name, whole[:: len(whole) // size].__iter__)


@pytest.fixture
def encoder_folder(tmp_path):
    return tmp_path / "encoder"


@pytest.fixture
def home(make_home, encoder_folder):
    return make_home(f"[news]\nencoder = '{encoder_folder}'\nlearning_curve = []")


def save_tiny_encoder(folder):
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cases", "outbreak", "of", "in"]
    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(words), hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)


def weekly(home):
    return training.train(home, RunTime.freeze(None))


def champion(home):
    return int(Registry(home).champion("news").version)


def contestants(home, number):
    registry = Registry(home)
    children = f"tags.mlflow.parentRunId = '{registry.version('news', number).run_id}'"
    runs = registry.client.search_runs([registry.experiment("news")], children)
    assert len({run.data.params["held_out"] for run in runs}) == 1
    assert all({"precision", "recall", "f1", "accuracy", "auc"} <= set(run.data.metrics) for run in runs)
    return {run.data.params["method"] for run in runs}


def test_only_a_change_of_labels_retrains_and_no_promote_leaves_the_champion(home):
    assert weekly(home) == 1
    add(home, {"id": "1", "text": STORY})
    assert weekly(home) == 1

    correction = add(home, {"id": "1", "outbreak": False}, source="labels")
    assert training.train(home, at("2025-03-07")) == 1, "A replay uses today's champion"
    assert "news version 2" in command("train", "news", "--no-promote", "--home", home.path).stdout
    assert champion(home) == 1
    assert (weekly(home), champion(home)) == (2, 2)

    add(home, {"id": "1", "outbreak": False}, source="labels", name="again.jsonl", known_at="2025-03-07")
    assert weekly(home) == 2
    with home.warehouse.writing() as connection:
        retract(connection, correction)
    assert (weekly(home), champion(home)) == (1, 1)


def test_without_its_encoder_the_model_says_so_and_is_retrained_once_that_loads(home, encoder_folder):
    assert weekly(home) == 1
    assert contestants(home, 1) == {BASELINE, WITHOUT_ENCODER}
    assert training.load_extractor(home, 1).notes == [training.NO_ENCODER]

    save_tiny_encoder(encoder_folder)
    assert (weekly(home), weekly(home)) == (2, 2)
    assert contestants(home, 2) == {BASELINE, DEFAULT}
    extractor = training.load_extractor(home, 2)
    assert extractor.notes == []
    assert 0 <= extractor.extract([Document(id="a", text=STORY)])[0].score <= 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", "oracle"], "no news model 'oracle'"),
        (["--set", "seed=-1"], "seed"),
        (["--as-of", "2025-03-07"], "does not apply to news"),
    ],
)
def test_a_wrong_trial_is_refused_before_any_training(home, arguments, cause):
    with pytest.raises(TocsinError, match=cause):
        command("train", "news", *arguments, "--home", home.path)
    assert Registry(home).champions() == []
