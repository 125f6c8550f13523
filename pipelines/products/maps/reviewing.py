"""What the review page reads and writes."""

import pandas as pd

from models.errors import TocsinError
from models.validation.reviews import ANSWERS
from pipelines import clock
from pipelines.home import Home
from pipelines.ingest import ingest
from pipelines.products.maps.inputs import known_answers
from pipelines.sources.base import RawFile
from pipelines.sources.reviews import answer_of, reviewer_name
from pipelines.warehouse.exports import read_view

PAGE = "review page"


def open_reviews(home: Home, reviewer: str) -> pd.DataFrame:
    """Return the current `review_queue` in order, without what this reviewer has answered."""
    with home.warehouse.reading() as connection:
        queue = read_view(connection, "review_queue", is_current=1)
    answers = known_answers(home, clock.RunTime.freeze(None))
    answered = answers.loc[answers["reviewer"] == reviewer_name(reviewer), "report"]
    return queue[~queue["report_id"].isin(answered)].reset_index(drop=True)


def record_answer(home: Home, report_id: str, reviewer: str, answer: str) -> int:
    """Return the load. Its file holds the time, so that going back to an earlier answer is no repeat."""
    if answer_of(answer) is None:
        raise TocsinError(f"'{answer[:40]}' is not one of: {', '.join(ANSWERS)}.")
    row = {"report_id": report_id, "reviewer": reviewer, "answer": answer, "answered_at": clock.now()}
    file = RawFile(PAGE, pd.DataFrame([row]).to_csv(index=False).encode(errors="replace"))
    return ingest(home, "reviews", file, feed=PAGE, with_suite=False)
