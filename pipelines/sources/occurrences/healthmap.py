"""HealthMap's JSON: a list of places, each with its alerts."""

import pandas as pd

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.documents.entries import storable
from pipelines.sources.json_text import read_value
from pipelines.sources.tables import Table

PLACE_TYPES = {"c": "country", "l": "region", "p": "town"}


def recognises(file: RawFile) -> bool:
    return file.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))


def alerts(file: RawFile) -> Table:
    """Return a row for each alert, as in a plain table."""
    places = read_value(file)
    try:
        rows = [_row(place, alert) for place in places for alert in place["alerts"]]
    except (TypeError, KeyError, AttributeError) as error:
        raise TocsinError(f"{file.name} is not HealthMap's list of places, each with 'alerts'.") from error
    if not rows:
        raise TocsinError(f"{file.name} holds no alerts.")
    return Table.from_frame(file.name, pd.DataFrame(rows))


def _row(place: dict, alert: dict) -> dict[str, str]:
    original = str(alert.get("original_url"))
    row = {
        "disease": alert.get("disease"),
        "date": alert.get("date"),
        "longitude": place.get("lng"),
        "latitude": place.get("lat"),
        "precision": PLACE_TYPES.get(place.get("place_basic_type", ""), place.get("place_basic_type")),
        "country": place.get("country"),
        "place": place.get("place_name"),
        "feed": alert.get("feed") or "HealthMap",
        "evidence": alert.get("summary"),
        "url": original if original.startswith("http") else alert.get("link"),
    }
    return {name: "" if value is None else storable(str(value)) for name, value in row.items()}
