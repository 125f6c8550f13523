"""What a disease's task hands to the one that publishes. It travels through the archive."""

from pydantic import BaseModel

from models.validation.scorers import BASELINE


class Outcome(BaseModel):
    """The default is that of a disease with no reviews and no map. `geotiff` and `picture` are hashes."""

    scorer: str = BASELINE
    scorer_version: int | None = None
    scores: dict[str, float] = {}
    model: str | None = None
    model_version: int | None = None
    geotiff: str | None = None
    picture: str | None = None
    reports_used: int = 0
    block_auc: float | None = None
    population_auc: float | None = None
    units: list[dict] = []
    influence: list[dict] = []
    effects: list[dict] = []
    message: str = ""
