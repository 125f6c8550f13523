"""The default news model on held-out text: from the starter corpus alone, and with WHO's labelled notices.

Usage: python -m benchmarks.text_accuracy DATA, where DATA holds text/who_don and so on.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.tables import print_table
from models.text.documents import Event, Extraction, Labelled
from models.text.evaluation import count_scores
from models.text.vocabulary import Vocabulary
from pipelines.home import Home
from pipelines.ingest import ingest
from pipelines.products.events.training import LoadedModel, load_extractor, retrain
from pipelines.sources.disk import read_file
from pipelines.sources.documents import read_documents

# Carlson et al.'s name for a disease, where the vocabulary would not recognise it or divides it.
THEIR_NAMES = {
    "Influenza A": ["influenza", "avian influenza", "swine influenza"],
    "Syndromic: neurological": [
        "meningitis",
        "encephalitis",
        "Guillain-Barré syndrome",
        "acute flaccid paralysis",
    ],
    "Syndromic: haemorrhagic": ["haemorrhagic fever"],
    "Syndromic: diarrhoeal": ["diarrhoeal disease"],
    "Syndromic: gastrointestinal": ["food poisoning", "gastroenteritis"],
    "Syndromic: respiratory": ["respiratory illness"],
    "Syndromic: cardiovascular": ["myocarditis"],
    "Transmissible spongiform encephalopathy": [
        "bovine spongiform encephalopathy",
        "Creutzfeldt-Jakob disease",
    ],
    "Unspecified": ["unknown illness"],
}
LANGUAGES = {"en": "English", "el": "Greek", "ru": "Russian", "zh": "Chinese"}
Pairs = Sequence[tuple[Extraction, Labelled]]


def extract(model: LoadedModel, path: Path) -> Pairs:
    entries = read_documents(read_file(path))
    gold = [Labelled.model_validate(entry.fields | entry.document.model_dump()) for entry in entries]
    return list(zip(model.extract([entry.document for entry in entries]), gold, strict=True))


def accuracy(pairs: Pairs) -> float:
    return mean(found.outbreak == gold.outbreak for found, gold in pairs if gold.outbreak is not None)


def is_same_disease(found: str | None, theirs: str, vocabulary: Vocabulary) -> bool:
    named = vocabulary.resolve(theirs)
    return found in THEIR_NAMES.get(theirs, [named.name] if named else [])


def notice_figures(pairs: Pairs) -> dict[str, float]:
    events = [
        ((*found.events, Event())[0], gold.events[0])
        for found, gold in pairs
        if gold.events and not gold.events[1:]
    ]
    vocabulary = Vocabulary()

    def right(field: str) -> float:
        return mean(
            getattr(found, field) == getattr(gold, field) for found, gold in events if getattr(gold, field)
        )

    return {
        "WHO notices: total cases right": right("cases"),
        "WHO notices: total deaths right": right("deaths"),
        "WHO notices: deaths given where the label has none": mean(
            bool(found.deaths) for found, gold in events if not gold.deaths
        ),
        "WHO notices: country right": right("country"),
        "WHO notices: disease right": mean(
            is_same_disease(found.disease, gold.disease, vocabulary) for found, gold in events if gold.disease
        ),
        "WHO notices with counts: accepted": accuracy(pairs),
    }


def figures(home: Home, data: Path) -> dict[str, float]:
    model = load_extractor(home, int(retrain(home).version))
    found = {}
    for code, language in LANGUAGES.items():
        news = extract(model, data / f"daniel/{code}.jsonl")
        truth = [gold.outbreak for _, gold in news]
        found[f"DAnIEL news, {language}: AUC"] = roc_auc_score(truth, [each.score for each, _ in news])
        if code == "en":
            found["DAnIEL news, English: F1"] = f1_score(truth, [each.outbreak for each, _ in news])
    start = time.process_time()
    notices = extract(model, data / "who_don/test.jsonl")
    speed = len(notices) / (time.process_time() - start)
    sentences = extract(model, data / "model_labelled/count_sentences.jsonl")
    return {
        **notice_figures(notices),
        "CDC background pages: rejected": accuracy(
            extract(model, data / "cdc_background/cdc_disease_pages.jsonl")
        ),
        **found,
        "Hard items: accuracy": accuracy(extract(model, data / "model_labelled/hard_news.jsonl")),
        "Counts in sentences: F1": count_scores((f.counts, gold.counts or ()) for f, gold in sentences)[
            "counts_f1"
        ],
        "WHO notices a CPU second": speed,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data / "text"
    with tempfile.TemporaryDirectory() as scratch:
        home = Home.create(Path(scratch), "")
        starter = figures(home, data)
        ingest(home, "labels", read_file(data / "who_don/train.jsonl"))
        labelled = figures(home, data)
    rows = [[name, f"{labelled[name]:.3g}", f"{starter[name]:.3g}"] for name in starter]
    print_table(["Measure", "With WHO labels", "Starter corpus alone"], rows)


if __name__ == "__main__":
    main()
