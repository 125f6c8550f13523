"""The parts of the news model that read Wikipedia: its vocabulary and its count recogniser."""

import datetime as dt
from dataclasses import dataclass

from models.text.reading import Reader
from models.text.tagger import CountTagger
from models.wikipedia.reader import ArticleReader
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.products.events import MODEL
from pipelines.products.events.bundle import read_events
from pipelines.registry import Registry


@dataclass(frozen=True)
class Model:
    """`digest` stands for all that its reading of a revision depends on."""

    version: int
    digest: str
    reader: Reader
    tagger: CountTagger

    def article_reader(self, today: dt.date) -> ArticleReader:
        return ArticleReader(self.reader, self.tagger, today)


def model_digest(home: Home, version: int) -> str:
    run = Registry(home).version(MODEL, version).run_id
    return digest_of(run, code_version("models/text", "models/wikipedia"))


def load_model(home: Home, version: int) -> Model:
    registry = Registry(home)
    events = registry.load(registry.version(MODEL, version), read_events)
    return Model(version, model_digest(home, version), Reader(events.vocabulary), events.tagger)
