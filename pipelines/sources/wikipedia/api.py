"""Asking the MediaWiki Action API, politely and within a run's allowance."""

import contextlib
import json
import time
from collections.abc import Iterator
from typing import Any

from models.errors import TocsinError
from pipelines.sources.base import RawFile
from pipelines.sources.http import Client, FetchError, PassingError, stated_error
from pipelines.sources.json_text import read_json

QUERY = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"}
PASSING_CODES = ("maxlag", "ratelimited", "readonly", "internal_api_error_DB")
TOO_MANY_REQUESTS = 429


class AllowanceSpent(Exception):
    """The run has made all the requests, or taken all the time, that it may."""


class Api:
    def __init__(self, client: Client, url: str, requests: int, minutes: float, pause: float) -> None:
        self.client, self.url, self.pause = client, url, pause
        self.requests_left, self.deadline = requests, time.monotonic() + 60 * minutes
        self.refusal: FetchError | None = None

    def replies(self, **asked: str) -> Iterator[tuple[bytes, dict[str, Any]]]:
        """Yield each page of an answer, as it came and parsed."""
        position: dict[str, str] = {}
        while True:
            body = self._ask(asked | position)
            reply = read_json(RawFile("The reply", body), "query")
            yield body, reply
            if "continue" not in reply:
                return
            if reply["continue"] == position:
                raise TocsinError("The wiki keeps sending the same page.")
            position = reply["continue"]

    def require_allowance(self) -> None:
        if self.refusal:  # The limit is on the caller, so another article would only be refused too.
            raise self.refusal
        if self.requests_left <= 0 or time.monotonic() > self.deadline:
            raise AllowanceSpent

    def _ask(self, asked: dict[str, str]) -> bytes:
        self.require_allowance()
        self.requests_left -= 1
        try:
            return self.client.fetch(self.url, QUERY | asked, pause=self.pause, check=_refuse_errors)
        except FetchError as error:
            self.refusal = error if error.status == TOO_MANY_REQUESTS else None
            raise


def _refuse_errors(body: bytes) -> None:
    with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
        code = str(json.loads(body)["error"]["code"])
        kind = PassingError if code.startswith(PASSING_CODES) else FetchError
        raise kind(f"The wiki answered with the error '{code[:60]}'. {stated_error(body)}".strip())
