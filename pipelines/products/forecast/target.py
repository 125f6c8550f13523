"""Which variable of the illness data is forecast."""

from collections.abc import Iterable

from models.errors import TocsinError

# Each layout's main measure comes first, before any that it falls back on.
USUAL_TARGETS = [
    ("clinic_rate",),
    ("wili", "ili"),
    ("admissions", "ed_visits_share"),
    ("flu_positives", "ili_rate", "ili_incidence", "ili_cases"),
    ("value",),
]


def choose_target(variables: Iterable[str], wanted: str | None) -> str:
    present = sorted(set(variables))
    if wanted is not None:
        matches = [name for name in present if name.casefold() == wanted.casefold()]
        if not matches:
            raise TocsinError(f"The illness data has no '{wanted}'. It has: {', '.join(present)}.")
        return matches[0]
    usual = [found[0] for names in USUAL_TARGETS if (found := [name for name in names if name in present])]
    choices = usual or present
    if len(choices) != 1:
        raise TocsinError(
            "Say which series to forecast, with forecast.target in tocsin.toml or --variable for a file. "
            f"Choose from: {', '.join(choices)}."
        )
    return choices[0]
