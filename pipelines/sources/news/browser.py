"""Following a feed's links: to public web addresses alone, and only where robots.txt allows."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import httpx

from models.errors import TocsinError
from pipelines.sources.http import PASSING_STATUSES, Client, Redirected

if TYPE_CHECKING:
    from protego import Protego

AGENT = "Tocsin"
MOST_REDIRECTS = 5
LONGEST_CRAWL_DELAY = 30
MISSING = set(range(400, 500)) - PASSING_STATUSES


class Browser:
    """`client` comes from `Client.for_links`, which checks each connection and follows no redirect."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.rules: dict[str, Protego | TocsinError] = {}
        self.last_visit: dict[str, float] = {}

    def get(self, link: str) -> bytes:
        return self._follow(link, self._obey_robots)

    def _follow(self, link: str, before_each: Callable[[httpx.URL], None]) -> bytes:
        for _ in range(1 + MOST_REDIRECTS):
            address = web_address(link)
            before_each(address)
            try:
                return self.client.fetch(str(address), retry=False)
            except Redirected as redirect:
                link = redirect.location
        raise TocsinError(f"It redirects more than {MOST_REDIRECTS} times.")

    def _obey_robots(self, address: httpx.URL) -> None:
        robots = str(address.join("/robots.txt"))
        if robots not in self.rules:
            self.rules[robots] = self._read_rules(robots)
        rules = self.rules[robots]
        if isinstance(rules, TocsinError):
            raise rules
        delay = rules.crawl_delay(AGENT) or 0
        if not rules.can_fetch(str(address), AGENT) or delay > LONGEST_CRAWL_DELAY:
            raise TocsinError(f"The robots.txt of {address.host} forbids it.")
        if robots in self.last_visit:
            time.sleep(max(0.0, self.last_visit[robots] + delay - time.monotonic()))
        self.last_visit[robots] = time.monotonic()

    def _read_rules(self, robots: str) -> Protego | TocsinError:
        """As in RFC 9309, a missing file allows everything, and one that cannot be had allows nothing."""
        from protego import Protego

        try:
            return Protego.parse(self._follow(robots, lambda _: None).decode("utf-8-sig", errors="replace"))
        except TocsinError as error:
            return Protego.parse("") if getattr(error, "status", None) in MISSING else error


def web_address(link: str) -> httpx.URL:
    try:
        address = httpx.URL(link)
        is_web = address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16
    except httpx.InvalidURL, ValueError:
        raise TocsinError("It is not a valid URL.") from None
    if not is_web or address.userinfo:
        raise TocsinError("It is not a plain http or https address.")
    return address
