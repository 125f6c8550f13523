"""What `tocsin train` does alike for the forecast and the farms."""

from collections.abc import Collection, Iterable, Sequence

from pydantic import BaseModel

from models.errors import TocsinError
from pipelines.contest import Entry
from pipelines.digests import digest_of
from pipelines.settings import with_overrides


def tried_options[Options: BaseModel](
    settings: Options, assignments: Sequence[str], rules: Collection[str]
) -> Options:
    """The `rules` define the held-out rows, so a trial that changed them could not be compared."""
    options = with_overrides(settings, assignments)
    if fixed := [name for name in rules if getattr(options, name) != getattr(settings, name)]:
        raise TocsinError(f"--set {fixed[0]}: this defines the contest itself, so change it in tocsin.toml.")
    return options


def line_up[Options: BaseModel](
    entries: Iterable[Entry[Options]], weekly: Collection[str]
) -> tuple[list[Entry[Options]], str]:
    """Return each entry once, and the name of the trial that they make."""
    named = {entry.name: entry for entry in entries}
    return list(named.values()), "weekly" if set(named) == set(weekly) else digest_of(*sorted(named))
