"""How a task can end, other than by success or by a TocsinError that no retry would mend."""

import re

from models.errors import TocsinError


class NothingToDo(TocsinError):
    """Nothing is configured, so the task is skipped."""


class WorthRetrying(TocsinError):
    """A service failed, and may be back later."""


class Outage(OSError):
    """One of Tocsin's own stores is down or full. It is no TocsinError, so no file is ever blamed for it."""


def without_logins(text: str) -> str:
    """Take the user and password out of each URL."""
    return re.sub(r"://[^/\s]*@", "://", text)
