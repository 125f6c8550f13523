"""The commented tocsin.toml that a new home starts with."""

from pathlib import Path

from models.errors import TocsinError

FOLDER = Path(__file__).parent
PROFILES = ["hong-kong", "us-flusight"]


def settings_text(profile: str | None) -> str:
    if profile is not None and profile not in PROFILES:
        raise TocsinError(f"There is no profile '{profile}'. Choose from: {', '.join(PROFILES)}.")
    parts = [FOLDER / "common.toml", FOLDER / f"{profile or 'no-feeds'}.toml"]
    if profile:
        parts.append(FOLDER / "news-feeds.toml")
    # The common part ends inside [server], which each profile completes with its schedule.
    return "".join(part.read_text(encoding="utf-8") for part in parts)
