"""Stored articles and labels, as the text models take them."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd
import sqlalchemy as sa

from models.text.documents import Document, Labelled
from pipelines.warehouse.records import read_contents, read_current

PUBLIC = "public "
"""Starts the key of a public label, which has no text. The rest is the key of its article."""


def read_articles(connection: sa.Connection, versions: pd.DataFrame) -> Iterator[Document]:
    """Yield the document of each row, given its `id` and `digest`."""
    for name, content in zip(versions["id"], read_contents(connection, versions["digest"]), strict=True):
        yield Document(id=name, **content)


def read_labels(connection: sa.Connection) -> list[Labelled]:
    """Return each document's newest label, oldest load first, and by key within a load.

    A public label counts once its article is stored, and gives way to the operator's own, however old.
    Where two share an id, the key stands for it.
    """
    labels = read_current(connection, "labels")
    is_public = labels["key"].str.startswith(PUBLIC)
    own = labels[~is_public]
    found = {
        (row.load_id, row.key): {"id": row.id, **content}
        for row, content in zip(own.itertuples(), read_contents(connection, own["digest"]), strict=True)
    }
    if is_public.any():
        public = labels[is_public].assign(key=labels["key"].str.removeprefix(PUBLIC))
        public = public[~public["key"].isin(own["key"])]
        pairs = read_current(connection, "news").merge(public, on="key", suffixes=("", "_label"))
        articles = read_articles(connection, pairs)
        for row, article, label in zip(
            pairs.itertuples(), articles, read_contents(connection, pairs["digest_label"]), strict=True
        ):
            if article.text:
                found[row.load_id_label, row.key] = label | article.model_dump()
    uses = Counter(fields["id"] for fields in found.values())
    return [
        Labelled.model_validate(fields if uses[fields["id"]] == 1 else fields | {"id": key})
        for (_, key), fields in sorted(found.items())
    ]
