"""Who is asking for a page, and whether a form really came from them."""

import hmac
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Form, HTTPException, Request

if TYPE_CHECKING:
    from pipelines.home import Home


@dataclass(frozen=True)
class Visitor:
    home: Home
    name: str
    role: str

    @property
    def may_review(self) -> bool:
        return self.role != "viewer"

    @property
    def token(self) -> str:
        """Another site can make a browser post a form, but cannot read this to put in it."""
        from pipelines.launch.environment import home_secrets

        key = home_secrets(self.home)["airflow_session"]
        return hmac.new(key.encode(), f"form {self.name}".encode(), "sha256").hexdigest()


def visitor_named(name: str) -> Visitor:
    """Roles are read anew each time, so that a removed login ends before its session does."""
    from pipelines.home import Home
    from pipelines.users import roles

    home = Home()
    if name not in (known := roles(home)):
        raise HTTPException(403, "This login has no role in Tocsin")
    return Visitor(home, name, known[name])


def anyone(request: Request) -> Visitor:
    return request.state.visitor


def posting_reviewer(request: Request, token: Annotated[str, Form()] = "") -> Visitor:
    visitor = anyone(request)
    if not visitor.may_review:
        raise HTTPException(403, "A viewer cannot change anything.")
    is_from_elsewhere = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if is_from_elsewhere or not hmac.compare_digest(token.encode(), visitor.token.encode()):
        raise HTTPException(403, "This form did not come from Tocsin's own page.")
    return visitor


Anyone = Annotated[Visitor, Depends(anyone)]
PostingReviewer = Annotated[Visitor, Depends(posting_reviewer)]
