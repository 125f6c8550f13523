"""How well a classifier, the count tagger and the event's fields do on labelled examples."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from sklearn import metrics

from models.text.classifier import THRESHOLD, Example
from models.text.documents import KINDS, Count
from models.text.examples import split_examples
from models.text.extractor import EventModel, main_label
from models.text.fields import labelled_disease
from models.text.sentences import is_english
from models.text.tagger import CountTagger


def classifier_metrics(is_outbreak: Sequence[bool], scores: np.ndarray) -> dict[str, float]:
    """`balanced_brier` weighs both classes alike, since a batch of labels is often all of one."""
    truth, said = np.array(is_outbreak), scores >= THRESHOLD
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, said, average="binary", zero_division=0
    )
    return {
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "accuracy": float((truth == said).mean()),
        "auc": metrics.roc_auc_score(truth, scores),
        "balanced_brier": float(
            np.mean([((scores - truth)[truth == side] ** 2).mean() for side in (True, False)])
        ),
    }


def tagger_cross_validation(examples: Sequence[Example], features: str, folds: int) -> dict[str, float]:
    parts = split_examples([example for example in examples if example.labels.counts is not None], folds)
    rests = ([example for other in parts if other is not part for example in other] for part in parts)
    return count_metrics(
        (CountTagger.fit(rest, features), part) for rest, part in zip(rests, parts, strict=True)
    )


def count_metrics(tests: Iterable[tuple[CountTagger, Sequence[Example]]]) -> dict[str, float]:
    return count_scores(
        (tagger.counts(example.reading.sentences), example.labels.counts)
        for tagger, examples in tests
        for example in examples
        if example.labels.counts is not None and is_english(example.reading.sentences)
    )


def count_scores(documents: Iterable[tuple[Sequence[Count], Sequence[Count]]]) -> dict[str, float]:
    """Precision, recall and F1 over (kind, value) pairs, given each document's found and labelled counts."""
    hit, said, true = Counter[str](), Counter[str](), Counter[str]()
    for both in documents:
        found, labelled = (Counter((count.kind, count.value) for count in counts) for counts in both)
        for tally, pairs in (hit, found & labelled), (said, found), (true, labelled):
            tally.update(kind for kind, _ in pairs.elements())
    return {
        "counts_precision": share(hit.total(), said.total()),
        "counts_recall": share(hit.total(), true.total()),
        "counts_f1": share(2 * hit.total(), said.total() + true.total()),
        **{f"counts_f1_{kind}": share(2 * hit[kind], said[kind] + true[kind]) for kind in KINDS},
    }


def event_metrics(model: EventModel, examples: Sequence[Example]) -> dict[str, float]:
    """The share of main events with each field exactly right, where the label gives that field."""
    right, asked = Counter[str](), Counter[str]()
    for example in examples:
        if (label := main_label(example)) is None or not example.reading.sentences:
            continue
        found = model.events(model.story(example.reading))[0]
        wanted = {name: getattr(label, name) for name in ("country", "cases", "deaths")}
        for name, value in (wanted | {"disease": labelled_disease(label, model.vocabulary)}).items():
            asked[name] += bool(value)
            right[name] += bool(value) and getattr(found, name) == value
    return {f"right_{name}": share(right[name], asked[name]) for name in asked}


def share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
