"""Analysts' corrections of published events, as the page writes them."""

import datetime as dt

import pandas as pd
from pydantic import BaseModel, ValidationError

from models.errors import TocsinError
from models.text.documents import Event
from pipelines.sources.base import RawFile, RecordSource
from pipelines.sources.json_text import read_value


class Correction(BaseModel):
    """It holds for the reports of `disease` and `country` in `documents`, of which `lead` gave the totals.

    `changes` has the fields that were changed, and is None for an event that is wrong altogether.
    `alone` lists the news articles that reported no other event.
    """

    event_id: str
    reviewer: str
    made_at: dt.datetime
    disease: str | None
    country: str | None
    documents: list[str]
    lead: str
    alone: list[str]
    changes: Event | None


def parse(file: RawFile) -> pd.DataFrame:
    try:
        made = Correction.model_validate(read_value(file))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        raise TocsinError(
            f"{file.name} is not a correction as the bulletin's page writes it ({cause})."
        ) from error
    row = {
        "key": f"{made.made_at.isoformat()} {made.event_id}",
        "id": made.event_id,
        "reviewer": made.reviewer,
    }
    rows = pd.DataFrame([row | {"content": made.model_dump(mode="json", exclude_unset=True)}])
    undated = pd.Series([pd.NaT], dtype="datetime64[us]")
    return rows.assign(date=undated, released=undated, line=1, problem="", caveat="")


SOURCE = RecordSource(parse, checked=("line", "reviewer"), fields=tuple(Correction.model_fields))
