"""How a task can end, other than by success or by a TocsinError that no retry would mend."""

from models.errors import TocsinError


class NothingToDo(TocsinError):
    """Nothing is configured, so the task is skipped."""


class WorthRetrying(TocsinError):
    """A service failed, and may be back later."""
