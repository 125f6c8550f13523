"""Reports of a disease at a place and date: tables, and HealthMap's JSON."""

from collections.abc import Mapping

import pandas as pd

from pipelines.digests import digest_of
from pipelines.sources.base import RawFile, RecordSource
from pipelines.sources.limits import unpacked
from pipelines.sources.occurrences import healthmap
from pipelines.sources.occurrences.columns import KNOWN, read_reports
from pipelines.sources.occurrences.revisions import reconcile
from pipelines.sources.tables import read_table

IDENTITY = ["disease", "date", "longitude", "latitude", "precision", "feed", "url"]
FIELDS = (*IDENTITY, "country", "place", "evidence", "trusted")


def read_occurrences(file: RawFile, defaults: Mapping[str, str] | None = None) -> pd.DataFrame:
    """`defaults` stand in for the columns that a table lacks."""
    file = RawFile(file.name, unpacked(file))
    table = healthmap.alerts(file) if healthmap.recognises(file) else read_table(file, KNOWN)
    return read_reports(table, defaults or {})


def parse(file: RawFile) -> pd.DataFrame:
    reports = read_occurrences(file)
    fields = reports[list(FIELDS)].astype(object)
    contents = fields.where(fields.notna(), None).to_dict("records")
    ids = [
        given or "r-" + digest_of(repr([content[name] for name in IDENTITY]))[:12]
        for given, content in zip(reports["id"], contents, strict=True)
    ]
    return reports.assign(key=ids, id=ids, content=contents, date=reports["first_day"])


SOURCE = RecordSource(parse, checked=("line", "longitude", "latitude"), fields=FIELDS, reconcile=reconcile)
