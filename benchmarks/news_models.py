"""The two news models that every text row is scored with, and what they extract from the labelled files."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from benchmarks.bench import Bench, Figures, NotRun
from benchmarks.commands import tocsin
from models.text.documents import Extraction, Labelled
from pipelines.sources.disk import read_file
from pipelines.sources.documents import read_documents

GOLD = {
    "notices": "text/who_don/test.jsonl",
    "background": "text/cdc_background/cdc_disease_pages.jsonl",
    "hard": "text/model_labelled/hard_news.jsonl",
    "sentences": "text/model_labelled/count_sentences.jsonl",
    **{code: f"text/daniel/{code}.jsonl" for code in ("en", "el", "ru", "zh")},
}
Pairs = Sequence[tuple[Extraction, Labelled]]


@cache
def trained_home(bench: Bench, with_labels: bool) -> Path:
    labels = bench.file("text/who_don/train.jsonl") if with_labels else None
    home = bench.folder()
    tocsin(home, "init")
    if labels:
        tocsin(home, "import", "labels", labels)
    tocsin(home, "train", "news")
    return home


def by_both_models(bench: Bench, figures_in: Callable[[Path], Mapping[str, float]]) -> Figures:
    """The model that has WHO's labels is the one judged. A new user has the other first."""
    labelled, starter = (figures_in(trained_home(bench, with_labels)) for with_labels in (True, False))
    return {**labelled, **{f"starter_{name}": value for name, value in starter.items()}}


def scored(bench: Bench, names: Sequence[str], score: Callable[..., Mapping[str, float]]) -> Figures:
    """`score` is given the pairs of each named file."""
    paths = [bench.file(GOLD[name]) for name in names]
    return by_both_models(bench, lambda home: score(*(extracted(bench, home)[path] for path in paths)))


@cache
def extracted(bench: Bench, home: Path) -> dict[Path, Pairs]:
    """One command reads all the files that are there, since loading the model takes longer than most."""
    gold = {}
    for name in GOLD.values():
        with suppress(NotRun):
            gold[bench.file(name)] = read_gold(bench.file(name))
    out, _ = bench.output(".jsonl", "extract", *gold, home=home)
    with out.open(encoding="utf-8") as lines:
        found = map(Extraction.model_validate_json, lines)
        return {path: [(next(found), each) for each in labels] for path, labels in gold.items()}


def read_gold(path: Path) -> list[Labelled]:
    entries = read_documents(read_file(path))
    return [Labelled.model_validate(entry.fields | entry.document.model_dump()) for entry in entries]
