"""The articles that a week's events may see. The DAG asks this before anything heavy is imported."""

import pandas as pd

from models.errors import TocsinError
from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.outcomes import NothingToDo
from pipelines.products.events import PRODUCT
from pipelines.products.wikipedia.inputs import has_revisions
from pipelines.quality.health import failures
from pipelines.warehouse.editions import shown_by
from pipelines.warehouse.records import read_current


def known_articles(home: Home, time: RunTime, run_id: str) -> pd.DataFrame:
    """None at all is an answer too, with Wikipedia alone or once every article has been retracted."""
    with home.warehouse.reading() as connection:
        articles = read_current(connection, "news", time.cutoff)
        if len(articles) or has_revisions(connection, time) or shown_by(connection, PRODUCT, time.as_of):
            return articles
        for source in ("news", "wikipedia"):
            if failures(connection, source, run_id):
                raise TocsinError(f"Loading {source} failed, and there is nothing earlier to go on with.")
    raise NothingToDo(
        f"No news was known by {time.as_of}, nor any Wikipedia: import some, or turn on a feed."
    )
