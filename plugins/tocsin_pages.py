"""Tocsin's pages in the Airflow UI, behind its login."""

from typing import ClassVar

from airflow.plugins_manager import AirflowPlugin
from fastapi import Request

from pipelines.web import PAGES, create_app

PREFIX = "/tocsin"
IN_THE_SIDEBAR = {"destination": "nav", "nav_top_level": True}


async def authorize(request: Request) -> str:
    """Return who is logged in. Airflow itself leaves a plugin's pages open to all."""
    from airflow.api_fastapi.core_api.security import get_token_cookie, resolve_user_from_token

    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    return (await resolve_user_from_token(bearer or get_token_cookie(request))).get_name()


class TocsinPages(AirflowPlugin):
    name = "tocsin"
    fastapi_apps: ClassVar = [{"app": create_app(authorize), "url_prefix": PREFIX, "name": "Tocsin"}]
    external_views: ClassVar = [
        {"name": name, "href": f"{PREFIX}/{path}", "url_route": path, **IN_THE_SIDEBAR}
        for path, name in PAGES.items()
    ]
