"""What is said when the series could not be published. It needs no model, which may be what failed."""

from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.products.wikipedia import PRODUCT
from pipelines.warehouse.editions import mark_stale, shown_by


def note_setback(home: Home, time: RunTime) -> str:
    """Mark the last series as stale, and return the note for the events."""
    with home.warehouse.reading() as connection:
        last = shown_by(connection, PRODUCT, time.as_of)
    instead = f"those of {last.as_of} stand in" if last else "there are no earlier ones"
    note = f"Wikipedia's series could not be published on {time.as_of}, and {instead}."
    mark_stale(home.warehouse, PRODUCT, time.as_of, note)
    return note
