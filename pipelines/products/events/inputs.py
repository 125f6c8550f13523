"""The articles that a week's events may see. The DAG asks this before anything heavy is imported."""

import pandas as pd
import sqlalchemy as sa

from models.errors import TocsinError
from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.outcomes import NothingToDo
from pipelines.products.events import PRODUCT
from pipelines.quality.health import failures
from pipelines.warehouse.records import read_current
from pipelines.warehouse.schema import editions


def known_articles(home: Home, time: RunTime, run_id: str) -> pd.DataFrame:
    """None at all is an answer too, once every article behind an earlier edition has been retracted."""
    earlier = sa.select(editions.c.id).where(editions.c.product == PRODUCT, editions.c.as_of <= time.as_of)
    with home.warehouse.reading() as connection:
        articles = read_current(connection, "news", time.cutoff)
        if len(articles) or connection.scalar(earlier.limit(1)):
            return articles
        if failures(connection, "news", run_id):
            raise TocsinError("Loading news failed, and there is no earlier news to go on with.")
    raise NothingToDo(f"No news was known by {time.as_of}: import some, or turn on a feed.")
