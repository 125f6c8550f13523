"""From the readers' good rows to the records that the farm models take."""

from collections.abc import Mapping

import pandas as pd

from models.farm.country import Records
from pipelines.sources.farms.cases import standing

ID_COLUMNS = {
    "cases": ["farm_id"],
    "visits": ["facility_id"],
    "moves": ["source", "destination"],
    "stocking": ["farm_id"],
    "culls": ["farm_id"],
}


def as_records(tables: Mapping[str, pd.DataFrame]) -> Records:
    """Take rows without `line` and `problem`, under the names of the fields of `Records`."""
    frames = dict(tables)
    if "farms" in frames:
        # Two farms with one name and address cannot be told apart, so the alias then names neither.
        named = frames["farms"].query("alias != '' and alias != farm_id").drop_duplicates("alias", keep=False)
        frames["farms"] = frames["farms"].drop(columns="alias")
        for kind in frames.keys() & ID_COLUMNS.keys() if len(named) else ():
            frames[kind] = _renamed(frames[kind], ID_COLUMNS[kind], named.set_index("alias")["farm_id"])
    if "cases" in frames:
        culled = frames["cases"][["farm_id", "date_culled"]].dropna().rename(columns={"date_culled": "date"})
        frames["culls"] = pd.concat([culled, frames.get("culls")], ignore_index=True)
        frames["cases"] = standing(frames["cases"])
    if "culls" in frames:
        frames["culls"] = _not_cancelled(frames["culls"])
    return Records(**frames)


def unknown_ids(records: Records, kind: str) -> pd.Index:
    """The ids in one kind of record that the list of farms lacks."""
    rows = getattr(records, kind)
    ids = pd.concat([rows[column].drop_duplicates() for column in ID_COLUMNS[kind]])
    return pd.Index(ids, dtype="str").difference(pd.Index(records.farms["farm_id"], dtype="str"))


def _not_cancelled(culls: pd.DataFrame) -> pd.DataFrame:
    """The last row on a cull counts. Those from a list of cases have no `is_cancelled`."""
    last = culls.reindex(columns=["farm_id", "date", "is_cancelled"])
    last = last.drop_duplicates(["farm_id", "date"], keep="last")
    return last.loc[last["is_cancelled"].ne(True), ["farm_id", "date"]]


def _renamed(rows: pd.DataFrame, columns: list[str], ids: pd.Series) -> pd.DataFrame:
    return rows.assign(**{column: rows[column].map(ids).fillna(rows[column]) for column in columns})
