"""The page on which an analyst corrects an event, or marks it wrong."""

from typing import Annotated, Any

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from models.errors import TocsinError
from pipelines.web.visitors import Anyone, PostingReviewer, Visitor

router = APIRouter()


class Answer(BaseModel):
    event: str
    wrong: bool = False
    disease: str = ""
    country: str = ""
    place: str = ""
    cases: str = ""
    deaths: str = ""
    hospitalised: str = ""


@router.get("/correct", response_class=HTMLResponse)
def correction_page(visitor: Anyone, event: str) -> str:
    return page(visitor, event)


@router.post("/correct")
def save_correction(visitor: PostingReviewer, answer: Annotated[Answer, Form()]) -> HTMLResponse:
    from pipelines.products.events.corrections import record_correction

    typed = answer.model_dump(exclude={"event", "wrong"})
    try:
        record_correction(visitor.home, answer.event, visitor.name, None if answer.wrong else typed)
    except TocsinError as error:
        return HTMLResponse(page(visitor, answer.event, problem=str(error), fields=typed), 400)
    return HTMLResponse(page(visitor, answer.event, saved=True))


def page(visitor: Visitor, event_id: str, **state: Any) -> str:
    from pipelines.products.events.corrections import as_typed, current_event
    from pipelines.web.rendering import render

    event = current_event(visitor.home, event_id)
    usual = {
        "problem": "",
        "saved": False,
        "fields": as_typed(event),
        "simulated": visitor.home.settings.simulated,
    }
    return render("correct.html", visitor=visitor, event=event, **usual | state)
