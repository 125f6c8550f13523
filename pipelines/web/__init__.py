"""The pages. Every Airflow process imports this, so what is heavy is imported on a page's first request."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse

from models.errors import TocsinError
from pipelines.web import correct, review
from pipelines.web.bulletin import routes
from pipelines.web.visitors import visitor_named

PAGES = {"bulletin": "Bulletin", "review": "Review reports"}
Authorize = Callable[[Request], Awaitable[str]]


def create_app(authorize: Authorize) -> FastAPI:
    """`authorize` returns the name of whoever is logged in, or raises HTTPException."""
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    for page in routes, review, correct:
        app.include_router(page.router)

    @app.middleware("http")
    async def require_login(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            request.state.visitor = visitor_named(await authorize(request))
        except HTTPException as refusal:
            return PlainTextResponse(f"{refusal.detail}. Log in to Airflow first.", refusal.status_code)
        response = await respond(request)
        response.headers.update(
            {
                "Cache-Control": "no-store",
                "Content-Security-Policy": "frame-ancestors 'self'",
                "Referrer-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
            }
        )
        return response

    @app.exception_handler(TocsinError)
    def explain(request: Request, error: TocsinError) -> Response:
        return PlainTextResponse(str(error), 400)

    return app
