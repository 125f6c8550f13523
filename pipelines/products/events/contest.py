"""Outbreak classifiers, trained on the same labels and scored on the same held-out documents."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from models.errors import TocsinError
from models.text.classifier import Example, classifier_class
from models.text.documents import Labelled
from models.text.evaluation import classifier_metrics, count_metrics, event_metrics, tagger_cross_validation
from models.text.examples import read_examples, split_examples, without_excess
from models.text.extractor import EventModel
from models.text.options import TextOptions
from models.text.reading import Reader
from models.text.vocabulary import Vocabulary
from pipelines.contest import Candidate, Contest, Entry
from pipelines.home import Home
from pipelines.products.events import plots
from pipelines.products.events.bundle import NewsBundle

log = logging.getLogger(__name__)

METRIC = "balanced_brier"
HELD_OUT_PARTS = 4


@dataclass(frozen=True)
class Result:
    scores: np.ndarray
    accuracy_by_size: dict[int, float]


def hold_contest(home: Home, labelled: Sequence[Labelled], entries: Sequence[Entry[TextOptions]]) -> Contest:
    """The first entry is the baseline."""
    examples = read_examples(Reader(Vocabulary(home.settings.news.diseases)), labelled)
    held_out = split_examples(examples, HELD_OUT_PARTS)[0]
    left_out = {id(example) for example in held_out}
    training = [example for example in examples if id(example) not in left_out]
    judged = [example for example in held_out if example.outbreak is not None]
    truth = [bool(example.outbreak) for example in judged]
    details: dict[tuple, dict[str, float]] = {}
    candidates, results = [], {}
    for entry in entries:
        log.info("Training %s", entry.name)
        candidate = Candidate(entry.name, entry.method, entry.options.model_dump(exclude={"diseases"}))
        try:
            results[entry.name] = result = try_entry(entry, without_excess(training), judged)
        except TocsinError as error:
            candidates.append(replace(candidate, failure=str(error)))
            continue
        if (tagging := (entry.options.tagger, entry.options.tagger_folds)) not in details:
            details[tagging] = detail_metrics(entry.options, examples, training, held_out)
        metrics = classifier_metrics(truth, result.scores) | details[tagging]
        figures = draw(home, truth, {entry.name: result})
        candidates.append(
            replace(candidate, metrics=metrics, figures=figures, save=partial(save_refit, entry, examples))
        )
    described = f"{len(judged)} documents, {sum(truth)} of them outbreaks, with no near-copy in training"
    return Contest(candidates, METRIC, described, draw(home, truth, results))


def try_entry(entry: Entry[TextOptions], training: Sequence[Example], judged: Sequence[Example]) -> Result:
    """Train on growing shares of the examples, and last on all of them."""
    lots = np.random.default_rng(entry.options.seed).random(len(training))
    truth, accuracies = [bool(example.outbreak) for example in judged], {}
    for share in (*sorted(entry.options.learning_curve), 1):
        part = [example for example, lot in zip(training, lots, strict=True) if lot < share]
        classifier = classifier_class(entry.method).fit(part, entry.options)
        scores = classifier.scores([example.reading for example in judged])
        accuracies[sum(e.outbreak is not None for e in part)] = classifier_metrics(truth, scores)["accuracy"]
    return Result(scores, accuracies)


def detail_metrics(
    options: TextOptions,
    examples: Sequence[Example],
    training: Sequence[Example],
    held_out: Sequence[Example],
) -> dict[str, float]:
    model = EventModel.fit(training, options)
    metrics = count_metrics([(model.tagger, held_out)]) | event_metrics(model, held_out)
    if options.tagger_folds:
        crossed = tagger_cross_validation(examples, options.tagger, options.tagger_folds)
        metrics |= {f"cv_{name}": value for name, value in crossed.items()}
    return metrics


def draw(home: Home, truth: Sequence[bool], results: dict[str, Result]) -> dict[str, object]:
    scores = {name: result.scores for name, result in results.items()}
    accuracies = {name: result.accuracy_by_size for name, result in results.items()}
    return {
        "roc": plots.roc_curves(truth, scores, home.label("ROC on held-out documents")),
        "learning_curve": plots.learning_curves(accuracies, home.label("Learning curve")),
    }


def save_refit(entry: Entry[TextOptions], examples: Sequence[Example], folder: Path) -> None:
    classifier = classifier_class(entry.method).fit(without_excess(examples), entry.options)
    NewsBundle(entry.method, entry.options, classifier, EventModel.fit(examples, entry.options)).write(folder)
