"""The paper's seven classifiers, on a problem that each should solve."""

import itertools

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB

from models.errors import TocsinError
from models.text.classifier import Example, classifier_class
from models.text.documents import Labelled
from models.text.options import TextOptions
from models.text.paper import training
from models.text.paper.baselines import TREES, Forest, NaiveBayes
from models.text.paper.bilstm import BiLstmDocClass, BiLstmSenClass
from models.text.paper.convnet import ConvNet, ConvNetDocClass, ConvNetSenClass
from models.text.paper.tfidf import stems
from models.text.reading import Reading, Sentence

METHODS = ["convnet-doc", "convnet-sen", "bilstm-doc", "bilstm-sen", "naive-bayes", "svm", "forest"]
REPORTS = ["cholera kills villagers", "measles sickens pupils"]
OTHERS = ["team wins match", "bank cuts rates"]
TOWNS = ["lima", "oslo", "accra", "delhi", "quito", "hanoi", "perth", "cairo"]


def example(*texts):
    occurs = [text.startswith(tuple(REPORTS)) for text in texts]
    labels = Labelled(id="example", text="\n".join(texts) or "-", outbreak=any(occurs))
    return Example(labels, Reading(labels, None, [Sentence(text, 0, [], []) for text in texts]), occurs)


def documents(towns):
    stories = itertools.product(towns, REPORTS + OTHERS, OTHERS)
    return [example(f"{story} in {town}", other) for town, story, other in stories]


TAUGHT, UNSEEN = documents(TOWNS[:6]), documents(TOWNS[6:])
READINGS = [unseen.reading for unseen in UNSEEN]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Networks this small lose more to waiting threads than they gain."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    words = " ".join(REPORTS + OTHERS + TOWNS).split()
    vectors = np.random.default_rng(0).normal(size=(len(words), 16))
    lines = [" ".join([word, *map(str, vector)]) for word, vector in zip(words, vectors, strict=True)]
    path = tmp_path_factory.mktemp("vectors") / "words.vec"
    path.write_text("\n".join([f"{len(words)} 16", *lines]))
    return TextOptions(word_vectors=str(path), network_epochs=40)


@pytest.fixture(scope="module", params=METHODS)
def model(request, options):
    return classifier_class(request.param).fit(TAUGHT, options)


def test_learns_a_separable_problem(model):
    scores = model.scores(READINGS)
    assert (scores > 0.5).tolist() == [unseen.outbreak for unseen in UNSEEN]
    assert ((scores >= 0) & (scores <= 1)).all()


def test_a_saved_model_is_data_and_scores_the_same(model, tmp_path):
    model.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".npy", ".npz", ".safetensors"}
    np.testing.assert_array_equal(type(model).read(tmp_path).scores(READINGS), model.scores(READINGS))


def test_a_score_does_not_depend_on_the_rest_of_the_batch(model):
    long = example("bank cuts rates in oslo " * 20).reading
    alone = [model.scores([reading])[0] for reading in READINGS[:6]]
    np.testing.assert_allclose(model.scores([long, *READINGS[:6]])[1:], alone, rtol=1e-3)


def test_empty_and_strange_documents_are_scored(model):
    assert model.scores([]).shape == (0,)
    assert model.scores([example().reading]).tolist() == [0]
    assert np.isfinite(model.scores([example(text).reading for text in ("x", "霍乱", "_")])).all()


@pytest.mark.parametrize("method", ["convnet-sen", "bilstm-sen", "svm"])
def test_a_document_scores_as_its_best_sentence(method, options):
    fitted = classifier_class(method).fit(TAUGHT, options.model_copy(update={"network_epochs": 1}))
    texts = [OTHERS[0], REPORTS[0], OTHERS[1]]
    whole, *parts = fitted.scores([example(*texts).reading, *(example(text).reading for text in texts)])
    assert whole == pytest.approx(max(parts))


@pytest.mark.parametrize("method", METHODS)
def test_one_class_is_a_clear_error(method, options):
    with pytest.raises(TocsinError, match="Label some more"):
        classifier_class(method).fit([taught for taught in TAUGHT if not taught.outbreak], options)


def test_the_seed_decides_a_network():
    first, again, other = (
        ConvNetDocClass.fit(TAUGHT, TextOptions(network_epochs=2, seed=seed)).scores(READINGS)
        for seed in (1, 1, 2)
    )
    np.testing.assert_allclose(first, again, atol=1e-5)
    assert not np.allclose(first, other, atol=1e-5)


def test_training_stops_early_and_keeps_the_best_epoch(monkeypatch):
    texts, labels = (REPORTS + OTHERS) * 3, [True, True, False, False] * 3

    def trained(epochs):
        merits = iter([(0.5, 0), (0.9, 0), (0.8, 0), (0.7, 0), (1.0, 0)])
        monkeypatch.setattr(training, "merit", lambda *_: next(merits))
        options = TextOptions(network_epochs=epochs, network_patience=2)
        return training.log_odds(training.train(ConvNet, texts, labels, options), texts)

    np.testing.assert_allclose(trained(5), trained(2), atol=1e-5)


def test_texts_are_cut_to_the_papers_lengths():
    long = example("word " * 3000).reading
    assert [len(kind.cut([long])[0]) for kind in (ConvNetDocClass, BiLstmDocClass)] == [10_000, 800]
    assert [len(kind.cut([long.text])[0]) for kind in (ConvNetSenClass, BiLstmSenClass)] == [3200, 128]


def test_terms_are_stems_without_stop_words():
    assert stems("The infections were spreading, killing 1,204.") == ["infect", "spread", "kill", "0"]


def test_stored_weights_judge_as_scikit_learn_does():
    rows = sparse.random(80, 12, density=0.4, format="csr", dtype=np.float32, rng=0)
    dense = rows.toarray()
    labels = dense[:, :3].sum(1) > 0.5

    forest = RandomForestClassifier(TREES, min_samples_leaf=2, random_state=0).fit(rows, labels)
    margins = Forest.margins(Forest.learn(rows, labels, 2, 0), rows)
    np.testing.assert_allclose((margins + 1) / 2, forest.predict_proba(rows)[:, 1])

    joint = GaussianNB(var_smoothing=0.1).fit(dense, labels).predict_joint_log_proba(dense)
    margins = NaiveBayes.margins(NaiveBayes.learn(rows, labels, 0.1, 0), rows)
    np.testing.assert_allclose(np.sinh(margins), joint[:, 1] - joint[:, 0], atol=1e-3)
