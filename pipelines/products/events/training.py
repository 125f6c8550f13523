"""When the news model is retrained, which version is champion, and loading it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from mlflow.entities.model_registry import ModelVersion

from models.errors import TocsinError
from models.text.classifier import BASELINE, DEFAULT, METHODS, WITHOUT_ENCODER, classifier_class
from models.text.documents import Document, Extraction, Labelled
from models.text.options import TextOptions
from models.text.starter import starter_documents, starter_sentences
from pipelines import clock
from pipelines.clock import RunTime
from pipelines.contest import Contest, Entry, named_entry
from pipelines.digests import code_version, digest_of
from pipelines.home import Home
from pipelines.products.events import MODEL
from pipelines.products.events.bundle import NewsBundle
from pipelines.products.events.corrections import correction_labels
from pipelines.registry import Registry, Retrain, has_defended
from pipelines.settings import with_overrides
from pipelines.warehouse.documents import read_labels

log = logging.getLogger(__name__)

CODE = "models/text"
NO_ENCODER = "The encoder could not be loaded at training, so only English is understood, and less well."


@dataclass(frozen=True)
class LoadedModel:
    """`digest` stands for all that its extractions depend on."""

    bundle: NewsBundle
    digest: str
    notes: list[str]

    @property
    def method(self) -> str:
        return self.bundle.method

    def extract(self, documents: Sequence[Document]) -> list[Extraction]:
        return self.bundle.extractor.extract(documents)


def load_extractor(home: Home, version_number: int) -> LoadedModel:
    registry = Registry(home)
    version = registry.version(MODEL, version_number)
    bundle = registry.load(version, NewsBundle.read)
    went_without = version.tags["key"].endswith(WITHOUT_ENCODER) and bundle.method != DEFAULT
    notes = [NO_ENCODER] if went_without else []
    notes += registry.pin_notes(MODEL)
    return LoadedModel(bundle, digest_of(version.run_id, code_version(CODE)), notes)


def champion_version(home: Home) -> int:
    registry = Registry(home)
    champion = registry.champion(MODEL)
    if champion and (registry.pinned(MODEL) or registry.is_whole(champion)):
        return int(champion.version)
    log.info("This home has no usable news model. Training one, which is done once.")
    return int(retrain(home).version)


def train(home: Home, time: RunTime) -> int:
    """The weekly step. The model is a tool, not a fact of its date, so a replay uses today's champion."""
    is_replay = (clock.now() - time.cutoff).days > 0
    is_fixed = is_replay or Registry(home).pinned(MODEL)
    return champion_version(home) if is_fixed else int(retrain(home).version)


def retrain(
    home: Home, methods: Sequence[str] = (), assignments: Sequence[str] = (), promote: bool = True
) -> ModelVersion:
    """Set the default, or the methods asked for, against the champion and the baseline."""
    settings, registry = home.settings.news, Registry(home)
    options = with_overrides(settings, assignments)
    if options.diseases != settings.diseases:
        raise TocsinError("--set diseases: all methods share the vocabulary, so change it in tocsin.toml.")
    for method in methods:
        classifier_class(method)
    labelled = training_set(home)
    # A field that is given as null teaches something, and one that is not given does not.
    data_digest = digest_of(*(labels.model_dump_json(exclude_unset=True) for labels in labelled))
    key, champion = digest_of(data_digest, settings, code_version(CODE)), registry.champion(MODEL)
    is_trial, default = bool(methods) or options != settings, DEFAULT
    if (is_trial or not registry.settled(MODEL, key)) and not has_encoder(settings):
        # A key of its own, so that the model is trained anew once the encoder loads.
        key, default = f"{key}-{WITHOUT_ENCODER}", WITHOUT_ENCODER
    if not is_trial and (settled := registry.settled(MODEL, key)):
        log.info("Nothing has changed since %s version %s", MODEL, settled.version)
        return settled

    entries = [Entry(BASELINE, BASELINE, settings)]
    if champion and champion.tags["method"] in METHODS and champion.tags["trial"] != "weekly":
        entries.append(registry.champion_entry(champion, settings, ["diseases"]))
    tried = methods or [default if options.encoder == settings.encoder else DEFAULT]
    entries += [Entry(default, default, settings), *(named_entry(m, options, settings) for m in tried)]
    entries = list({entry.name: entry for entry in entries}.values())
    names = sorted({entry.name for entry in entries} - {BASELINE, default})
    asked = Retrain(MODEL, clock.now().date(), key, data_digest, digest_of(*names) if names else "weekly")
    version = registry.retrain(asked, lambda: contest(home, labelled, entries))
    defended = has_defended(champion, version) and registry.is_whole(champion)
    if promote and not defended:
        registry.crown(version)
    return champion if defended and promote else version


def training_set(home: Home) -> list[Labelled]:
    with home.warehouse.reading() as connection:
        return [
            *starter_documents(),
            *starter_sentences(),
            *read_labels(connection),
            *correction_labels(connection),
        ]


def contest(home: Home, labelled: Sequence[Labelled], entries: Sequence[Entry[TextOptions]]) -> Contest:
    from pipelines.products.events.contest import hold_contest  # `tocsin extract` seldom needs its imports.

    return hold_contest(home, labelled, entries)


def has_encoder(options: TextOptions) -> bool:
    from models.text.encoder import load_encoder

    try:
        load_encoder(options.encoder)
    except TocsinError as error:
        log.warning("%s Going on without it.", error)
        return False
    return True
