"""The review queue: one report at a time, with its evidence and a small map."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse, RedirectResponse

from pipelines.web.visitors import Anyone, PostingReviewer

router = APIRouter()

KEYS = {"valid": "V", "uncertain": "U", "invalid": "I", "don't know": "D"}
LISTED = 15


@router.get("/review", response_class=HTMLResponse)
def review_page(visitor: Anyone, report: str = "", answered: str = "") -> str:
    """`report` chooses one, even if it has been answered, and `answered` offers the way back to the last."""
    from pipelines.products.maps.reviewing import open_reviews
    from pipelines.warehouse.exports import read_current
    from pipelines.web.locator import locator
    from pipelines.web.rendering import records, render

    waiting, queue = (
        open_reviews(visitor.home, visitor.name),
        read_current(visitor.home.warehouse, "review_queue"),
    )
    shown = next(iter(records(queue[queue["report_id"] == report]) + records(waiting.head(1))), None)
    page: dict = {"visitor": visitor, "report": shown, "answered": answered, "waiting": len(waiting)}
    if shown:
        places = read_current(visitor.home.warehouse, "risk_maps")
        is_inside = (places["disease"] == shown["disease"]) & (places["extent"] != "uncertain")
        page |= {
            "map": locator(shown["longitude"], shown["latitude"]),
            "inside": set(places["country"][is_inside]),
            "upcoming": records(waiting[waiting["position"] > shown["position"]].head(LISTED)),
        }
    return render("review.html", keys=KEYS, simulated=visitor.home.settings.simulated, **page)


@router.post("/review")
def answer_report(
    visitor: PostingReviewer,
    report: Annotated[str, Form()],
    answer: Annotated[str, Form()],
    following: Annotated[str, Form()] = "",
) -> RedirectResponse:
    from pipelines.products.maps.reviewing import record_answer

    record_answer(visitor.home, report, visitor.name, answer)
    return RedirectResponse("review?" + urlencode({"report": following, "answered": report}), 303)
