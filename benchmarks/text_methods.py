"""Every outbreak classifier in one contest, and both count taggers by 10-fold cross-validation.

Usage: python -m benchmarks.text_methods [LABELS...], where each file adds to the starter corpus.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.tables import print_table
from models.text.classifier import METHODS
from models.text.count_features import FEATURES
from models.text.documents import KINDS
from models.text.evaluation import tagger_cross_validation
from models.text.examples import read_examples
from models.text.reading import Reader
from models.text.vocabulary import Vocabulary
from pipelines.contest import Entry
from pipelines.home import Home
from pipelines.ingest import ingest
from pipelines.products.events.contest import hold_contest
from pipelines.products.events.training import training_set
from pipelines.sources.disk import read_file

CLASSIFIER_METRICS = ["precision", "recall", "f1", "accuracy", "auc"]
COUNT_METRICS = ["counts_precision", "counts_recall", "counts_f1", *(f"counts_f1_{kind}" for kind in KINDS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="*")
    with tempfile.TemporaryDirectory() as scratch:
        home = Home.create(Path(scratch), "[news]\nlearning_curve = []")
        for path in parser.parse_args().labels:
            ingest(home, "labels", read_file(path))
        labelled = training_set(home)
        contest = hold_contest(
            home, labelled, [Entry(method, method, home.settings.news) for method in METHODS]
        )
    print(f"Held out: {contest.held_out}\n")
    rows = [
        [each.name, *(f"{each.metrics[name]:.3f}" for name in CLASSIFIER_METRICS)]
        for each in contest.candidates
    ]
    print_table(["Method", *CLASSIFIER_METRICS], rows)

    examples = read_examples(Reader(Vocabulary()), labelled)
    crossed = {features: tagger_cross_validation(examples, features, 10) for features in FEATURES}
    rows = [[name, *(f"{own[metric]:.3f}" for metric in COUNT_METRICS)] for name, own in crossed.items()]
    print_table(["Tagger", *COUNT_METRICS], rows)


if __name__ == "__main__":
    main()
