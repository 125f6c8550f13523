"""A registered news model: its classifier, and the models that read an event's details."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from models.text.classifier import Classifier, classifier_class
from models.text.documents import Document, Extraction
from models.text.extractor import EventModel, Extractor
from models.text.options import TextOptions
from pipelines.products.events import MODEL
from pipelines.serving import read_manifest, write_manifest


@dataclass(frozen=True)
class NewsBundle:
    method: str
    options: TextOptions
    classifier: Classifier
    events: EventModel

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.classifier, self.events)

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        """Take `text`, with any of `id`, `title` and `date`; return the columns of `tocsin extract`."""
        rows = [{"id": str(label), **row.dropna()} for label, row in pd.DataFrame(model_input).iterrows()]
        found = self.extractor.extract([Document.model_validate(row) for row in rows])
        return pd.DataFrame(
            [each.model_dump(mode="json") for each in found], columns=list(Extraction.model_fields)
        )

    def write(self, folder: Path) -> None:
        write_manifest(folder, MODEL)
        described = {"method": self.method, "options": self.options.model_dump(mode="json")}
        (folder / "news.json").write_text(json.dumps(described), encoding="utf-8")
        for name, part in ("classifier", self.classifier), ("events", self.events):
            (folder / name).mkdir()
            part.save(folder / name)

    @classmethod
    def read(cls, folder: Path) -> NewsBundle:
        method, options = _described(folder)
        classifier = classifier_class(method).read(folder / "classifier")
        return cls(method, options, classifier, read_events(folder))


def read_events(folder: Path) -> EventModel:
    """All but the classifier, which may need torch."""
    return EventModel.read(folder / "events", _described(folder)[1])


def _described(folder: Path) -> tuple[str, TextOptions]:
    read_manifest(folder)  # It refuses a newer format.
    described = json.loads((folder / "news.json").read_text(encoding="utf-8"))
    return described["method"], TextOptions.model_validate(described["options"])
