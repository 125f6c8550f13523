import datetime as dt

import pytest

from models.text.examples import read_examples
from models.text.reading import Reader
from models.text.starter import starter_documents, starter_sentences
from models.text.tagger import CountTagger
from models.text.vocabulary import Vocabulary
from models.wikipedia.history import history
from models.wikipedia.reader import ArticleReader
from models.wikipedia.revisions import Revision
from models.wikipedia.subject import subject_of


@pytest.fixture(scope="session")
def articles():
    reader = Reader(Vocabulary())
    examples = read_examples(reader, [*starter_documents(), *starter_sentences()])
    return ArticleReader(reader, CountTagger.fit(examples, "cues"), dt.date(2027, 1, 4))


@pytest.fixture(scope="session")
def read(articles):
    """Each revision is a Revision, or a text, which is then a day later than the one before."""

    def read(*revisions, title="Cholera outbreak in Malawi", start="2025-03-10"):
        first = dt.datetime.fromisoformat(start)
        revisions = [
            each if isinstance(each, Revision) else Revision(at + 1, first + dt.timedelta(days=at), each)
            for at, each in enumerate(revisions)
        ]
        subject = subject_of(title, revisions[-1].text or "", articles.reader)
        rows = history(list(articles.edits(revisions)), subject)
        return rows.assign(date=rows["date"].dt.strftime("%Y-%m-%d"))

    return read


@pytest.fixture(scope="session")
def current(read):
    def current(*revisions, **options):
        rows = read(*revisions, **options).query("flag == ''")
        return {
            (
                row.place,
                row.date,
                row.measure if row.basis == "cumulative" else f"new {row.measure}",
            ): row.value
            for row in rows.itertuples()
        }

    return current
