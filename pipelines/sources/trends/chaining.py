"""Google rescales each download so that its peak is 100, and sometimes sends zeros for a busy term."""

import numpy as np
import pandas as pd

from models.errors import TocsinError
from models.known import SERIES_KEY

SHORTEST_BLOCK = 3
CONTEXT = pd.Timedelta(weeks=26)
FEWEST_WEEKS_OF_EVIDENCE = 8
BUSY_SHARE = 0.9
BUSY_LEVEL = 5


def reconcile(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """Put each term on its stored scale, and mark blocks of false zeros."""
    if rows.empty:
        return rows
    history = {key: facts.set_index("date")["value"] for key, facts in stored.groupby(SERIES_KEY)}
    nothing = pd.Series(index=pd.DatetimeIndex([]), dtype=float)
    terms = rows.reset_index(drop=True).groupby(SERIES_KEY)
    reconciled = [_reconcile_term(term, history.get(key, nothing)) for key, term in terms]
    return pd.concat(reconciled).sort_index().set_axis(rows.index)


def _reconcile_term(rows: pd.DataFrame, stored: pd.Series) -> pd.DataFrame:
    earlier = stored.reindex(rows["date"]).set_axis(rows.index)
    if len(stored) and earlier.isna().all():
        raise TocsinError(
            f"The download of '{rows['variable'].iloc[0]}' ({_span(rows['date'])}) does not overlap the "
            f"stored weeks ({_span(stored.index)}), so their scales cannot be matched. Export a longer span."
        )
    values = rows["value"]
    problem = rows["problem"] if "problem" in rows else pd.Series("", rows.index)
    shared = (values > 0) & (earlier > 0)
    if shared.any():
        values = values * (earlier[shared].sum() / values[shared].sum())
        # Otherwise rounding would turn a repeated download into revisions.
        values = values.mask(np.isclose(values, earlier, rtol=1e-9, atol=0), earlier)
    elif (stored > 0).any():
        problem = problem.mask(
            values > 0, "the overlap with stored weeks is all zeros, so the scale is unknown"
        )
    false_zeros = _false_zeros(values.groupby(rows["date"]).last(), stored)
    suspect = rows["date"].isin(false_zeros) & (values == 0)
    return rows.assign(
        value=values, problem=problem.mask(suspect, "0 in a block of zeros in a usually busy term")
    )


def _span(dates: pd.Series | pd.Index) -> str:
    return f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"


def _false_zeros(download: pd.Series, stored: pd.Series) -> list[pd.Timestamp]:
    """A block is false when the term is nearly never zero around it, and is far from zero next to it."""
    zero = download == 0
    if not zero.any():
        return []
    whole = download.combine_first(stored)
    found: list[pd.Timestamp] = []
    for _, block in download[zero].groupby((~zero).cumsum()[zero]):
        if len(block) < SHORTEST_BLOCK:
            continue
        first, last = block.index[0], block.index[-1]
        around = whole.drop(block.index).combine_first(stored).sort_index()
        before, after = around[first - CONTEXT : last], around[last : last + CONTEXT]
        # A term that was new at some time starts with true zeros, so weeks after the block do not suffice.
        if len(before) < FEWEST_WEEKS_OF_EVIDENCE:
            continue
        # A seasonal term is busy all winter, but has true zeros in other summers too.
        busy = min((pd.concat([before, after]) > 0).mean(), (around > 0).mean()) >= BUSY_SHARE
        if busy and before.tail(4).median() >= BUSY_LEVEL:
            found.extend(block.index)
    return found
