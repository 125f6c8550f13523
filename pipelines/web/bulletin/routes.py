"""The bulletin in the Airflow UI."""

import datetime as dt

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from pipelines import clock
from pipelines.web.visitors import Anyone

router = APIRouter()


@router.get("/bulletin", response_class=HTMLResponse)
def bulletin_page(visitor: Anyone, date: dt.date | None = None) -> str:
    from pipelines.web.bulletin.page import bulletin

    today = clock.now().date()
    return bulletin(visitor.home, min(max(date or today, dt.date(1990, 1, 1)), today), visitor)
