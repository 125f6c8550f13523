"""The default news model on text that it was not trained on."""

import time
from pathlib import Path
from statistics import mean

from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.bench import Bench, Figures
from benchmarks.news_models import GOLD, Pairs, by_both_models, scored
from models.text.documents import Event
from models.text.evaluation import count_scores
from models.text.starter import starter_documents
from models.text.vocabulary import Vocabulary
from pipelines.home import Home
from pipelines.products.events.training import champion_version, load_extractor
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
OTHER_LANGUAGES = ["el", "ru", "zh"]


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
        **{field: right(field) for field in ("cases", "deaths", "country")},
        "extra_deaths": mean(bool(found.deaths) for found, gold in events if not gold.deaths),
        "disease": mean(
            is_same_disease(found.disease, gold.disease, vocabulary) for found, gold in events if gold.disease
        ),
    }


def news_figures(pairs: Pairs) -> dict[str, float]:
    truth = [gold.outbreak for _, gold in pairs]
    return {
        "auc": roc_auc_score(truth, [found.score for found, _ in pairs]),
        "f1": f1_score(truth, [found.outbreak for found, _ in pairs]),
    }


def notices(bench: Bench) -> Figures:
    return scored(bench, ["notices"], notice_figures)


def screening(bench: Bench) -> Figures:
    def figures(notices: Pairs, background: Pairs) -> dict[str, float]:
        return {"accepted": accuracy(notices), "rejected": accuracy(background)}

    return scored(bench, ["notices", "background"], figures)


def english_news(bench: Bench) -> Figures:
    return scored(bench, ["en"], news_figures)


def other_news(bench: Bench) -> Figures:
    def figures(*each: Pairs) -> dict[str, float]:
        return {code: news_figures(pairs)["auc"] for code, pairs in zip(OTHER_LANGUAGES, each, strict=True)}

    return scored(bench, OTHER_LANGUAGES, figures)


def hard_items(bench: Bench) -> Figures:
    return scored(bench, ["hard"], lambda pairs: {"accuracy": accuracy(pairs)})


def counts(bench: Bench) -> Figures:
    def figures(pairs: Pairs) -> dict[str, float]:
        return {"f1": count_scores((found.counts, gold.counts or ()) for found, gold in pairs)["counts_f1"]}

    return scored(bench, ["sentences"], figures)


def speed(bench: Bench) -> Figures:
    documents = [entry.document for entry in read_documents(read_file(bench.file(GOLD["notices"])))]

    def figures(path: Path) -> dict[str, float]:
        home = Home(path)
        model = load_extractor(home, champion_version(home))
        model.extract(starter_documents()[::10])  # The gazetteer and the encoder load on first use.
        start = time.process_time()
        model.extract(documents)
        return {"notices": len(documents) / (time.process_time() - start)}

    return by_both_models(bench, figures)
