"""How an operator's farm files are to be read."""

from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from pipelines.sources.base import Section
from pipelines.sources.farms.headers import OUR_NAMES


class FileOptions(Section):
    """`columns` maps our name for a column to its header, in each file that has that header."""

    timezone: str = "UTC"
    columns: dict[str, str] = Field(default_factory=dict)
    disease: str | None = None

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError) as error:
            raise ValueError(f"'{name}' is not a time zone. Name one such as Asia/Seoul") from error
        return name

    @field_validator("columns")
    @classmethod
    def _are_ours(cls, columns: dict[str, str]) -> dict[str, str]:
        if unknown := sorted(set(columns) - set(OUR_NAMES)):
            raise ValueError(f"No farm file has a column '{unknown[0]}'. Choose from: {', '.join(OUR_NAMES)}")
        return columns
