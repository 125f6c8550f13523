"""A headline or a summary never takes the place of the article that it stands for."""

from typing import Any

import pandas as pd
import sqlalchemy as sa

from pipelines.sources.documents.identity import FIELDS, stored_versions

IS_SUMMARY = "is_summary"
"""Set in the content of an article whose text is empty, cut short or a summary."""
SHORTEST_EDIT = 0.5
KEPT = "left as stored, with a fuller text"


def keep_bodies(connection: sa.Connection, rows: pd.DataFrame) -> pd.DataFrame:
    """Make a row that would lose text repeat the version before it, which changes nothing."""
    stored = stored_versions(connection, ["news"], "key", rows["key"])
    # With no release date, the repeat cannot make the stored text known any earlier than it was.
    latest = {key: {"content": versions[-1].content, "released": pd.NaT} for key, versions in stored.items()}
    records = rows.to_dict("records")
    for row in records:
        if before := latest.get(row["key"]):
            if all(row["content"][field] == before["content"][field] for field in FIELDS):
                row["content"] = before["content"]
            elif _loses_text(before["content"], row["content"]):
                row.update(content=before["content"], released=before["released"], caveat=KEPT)
        latest[row["key"]] = row
    return pd.DataFrame(records, rows.index, rows.columns).astype(rows.dtypes)


def _loses_text(before: dict[str, Any], after: dict[str, Any]) -> bool:
    """Some feeds carry whole articles, so a much shorter summary does not replace a summary either."""
    if not after.get(IS_SUMMARY) or not before["text"].strip():
        return False
    return not before.get(IS_SUMMARY) or len(after["text"].strip()) < SHORTEST_EDIT * len(before["text"])
