"""The one HTTP client: patient with a busy service, and bounded in time and size with a broken one."""

import contextlib
import datetime as dt
import json
import logging
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Self

import httpx
import tenacity
from pydantic import Field, IPvAnyNetwork, SecretStr

from models.errors import TocsinError
from pipelines.sources.base import Section
from pipelines.sources.guard import GuardedTransport

LONGEST_WAIT_SECONDS = 120
PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}

Check = Callable[[bytes], None]
"""Raises FetchError, or PassingError, for a failure that a service reports under HTTP 200."""

log = logging.getLogger(__name__)
# httpx logs each address whole, keys and passwords included.
logging.getLogger("httpx").setLevel(logging.WARNING)


class HttpOptions(Section):
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    retries: int = Field(default=4, ge=0, le=10)
    backoff_seconds: float = Field(default=2, ge=0, le=LONGEST_WAIT_SECONDS)
    seconds_between_requests: float = Field(default=1, ge=0, le=600)
    max_megabytes: float = Field(default=200, gt=0, le=2000)
    article_seconds: float = Field(default=20, gt=0, le=600)
    article_megabytes: float = Field(default=10, gt=0, le=200)
    private_networks: tuple[IPvAnyNetwork, ...] = ()


class FetchError(TocsinError):
    """A request failed. `status` is None when no reply came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class PassingError(FetchError):
    """A failure that another try may not meet."""

    asked_to_wait = 0.0


class Redirected(FetchError):
    """A redirect that the client left to its caller."""

    location = ""


class Client:
    def __init__(self, options: HttpOptions, contact: str, untrusted: bool = False) -> None:
        self._options, self._contact, self._untrusted = options, contact, untrusted
        # Each limit with the setting that it comes from.
        self._seconds, self._megabytes = (
            [(options.article_seconds, "article_seconds"), (options.article_megabytes, "article_megabytes")]
            if untrusted
            else [(options.timeout_seconds, "timeout_seconds"), (options.max_megabytes, "max_megabytes")]
        )
        self._last_request: dict[str, float] = {}
        operator = " ".join(contact.split()) or "no contact given"
        agent = f"Tocsin/{version('tocsin')} ({operator}) httpx/{httpx.__version__}"
        self._http = httpx.Client(
            headers={b"User-Agent": agent.encode(), b"Accept-Encoding": b"gzip"},
            timeout=self._seconds[0],
            transport=GuardedTransport(options.private_networks) if untrusted else None,
        )

    def for_links(self) -> Client:
        """A client for addresses that strangers wrote. It has tighter limits, and follows no redirect."""
        return Client(self._options, self._contact, untrusted=True)

    @property
    def has_contact(self) -> bool:
        return bool(self._contact.strip())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def fetch(
        self,
        url: str,
        params: Mapping[str, str] | None = None,
        *,
        method: str = "GET",
        retry: bool = True,
        secret_headers: Mapping[str, SecretStr] | None = None,
        pause: float = 0,
        check: Check | None = None,
    ) -> bytes:
        """Return the body of a successful reply, or raise FetchError. Cookies last as long as the client.

        `pause` is for a service that wants more seconds between requests than the settings give.
        """
        try:
            address = httpx.URL(url).copy_merge_params(params) if params else httpx.URL(url)
        except httpx.InvalidURL:
            raise FetchError("A feed's address in the settings is not a valid URL.") from None
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PassingError),
            stop=tenacity.stop_after_attempt(1 + self._options.retries if retry else 1),
            wait=self._pause_before_retry,
            reraise=True,
        )
        secrets = {name: secret.get_secret_value() for name, secret in (secret_headers or {}).items()}
        return retrying(self._try_once, method, address, secrets, pause, check)

    def _pause_before_retry(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        backoff = tenacity.wait_exponential(self._options.backoff_seconds, max=LONGEST_WAIT_SECONDS)
        log.warning("Try %d failed. %s", state.attempt_number, error)
        return max(backoff(state), getattr(error, "asked_to_wait", 0.0))

    def _try_once(
        self, method: str, address: httpx.URL, secrets: dict[str, str], pause: float, check: Check | None
    ) -> bytes:
        self._pace(address.host, max(pause, self._options.seconds_between_requests))
        shown = str(address.copy_with(username=None, password=None, query=None, fragment=None))
        limit, setting = self._seconds
        deadline = time.monotonic() + limit
        # "from None", because the errors of httpx can quote the whole address.
        try:
            # A redirect would hand the secret headers to whichever host it names.
            follows = not secrets and not self._untrusted
            with self._http.stream(method, address, headers=secrets, follow_redirects=follows) as reply:
                body = self._read(reply, shown, deadline)
        except httpx.TimeoutException:
            raise PassingError(f"{shown} timed out after {limit:g} seconds ({setting}).") from None
        except (httpx.NetworkError, httpx.RemoteProtocolError, httpx.DecodingError) as error:
            raise PassingError(f"{shown} could not be read: {error or type(error).__name__}.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise FetchError(f"{shown} could not be requested: {type(error).__name__}.") from None
        if not reply.is_success:
            raise _refusal(reply, body, shown, [*_secrets_in(address), *secrets.values()])
        if any(secret.encode() in body for secret in secrets.values()):
            raise FetchError(f"{shown} sent the key back in its reply, which is therefore not kept.")
        try:
            if check:
                check(body)
        except PassingError as error:
            raise _passing(str(error).rstrip("."), reply) from None
        return body

    def _pace(self, host: str, seconds: float) -> None:
        if host in self._last_request:
            due = self._last_request[host] + seconds
            time.sleep(max(0.0, due - time.monotonic()))
        self._last_request[host] = time.monotonic()

    def _read(self, reply: httpx.Response, shown: str, deadline: float) -> bytes:
        limit, setting = self._megabytes
        body = bytearray()
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) > limit * 1e6:
                raise FetchError(f"{shown} sent more than {limit:g} MB ({setting}).")
            # The time-out of httpx restarts with each byte, so it never stops a trickle.
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("too slow")
        return bytes(body)


def stated_error(body: bytes) -> str:
    """Return the explanation in a JSON error reply, or nothing."""
    with contextlib.suppress(ValueError, AttributeError, RecursionError):
        reply = json.loads(body)
        reply = reply["error"] if isinstance(reply.get("error"), dict) else reply
        for key in ("reason", "detail", "message", "error", "info"):
            if isinstance(reply.get(key), str):
                return " ".join(reply[key].split())[:200]
    return ""


def _secrets_in(address: httpx.URL) -> list[str]:
    keys = [value for name, value in address.params.items() if name.lower().endswith(("key", "token"))]
    return [address.password, *keys]


def _refusal(reply: httpx.Response, body: bytes, shown: str, secrets: list[str]) -> FetchError:
    status = reply.status_code
    message = f"{shown} answered HTTP {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
    reason = stated_error(body)
    if reason and not any(secret and secret.encode() in body for secret in secrets):
        message += f": {reason.rstrip('.')}"
    if reply.next_request:
        redirect = Redirected(f"{message}.", status)
        redirect.location = str(reply.next_request.url)
        return redirect
    if status not in PASSING_STATUSES:
        return FetchError(f"{message}.", status)
    return _passing(message, reply)


def _passing(message: str, reply: httpx.Response) -> FetchError:
    status, wait = reply.status_code, _seconds_to_wait(reply.headers.get("Retry-After", ""))
    if wait > LONGEST_WAIT_SECONDS:
        return FetchError(f"{message}, and asks for a wait of {wait:.0f} seconds. Try again later.", status)
    error = PassingError(f"{message}.", status)
    error.asked_to_wait = wait
    return error


def _seconds_to_wait(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        until = parsedate_to_datetime(retry_after)
    except ValueError:
        return 0.0
    return (until.replace(tzinfo=until.tzinfo or dt.UTC) - dt.datetime.now(dt.UTC)).total_seconds()
