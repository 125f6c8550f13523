"""Everything that a user can set about a forecast."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeFloat, field_validator

from models.forecast import MODELS


def as_pairs(given: object) -> object:
    """Settings are hashed, so a table is kept as its sorted pairs."""
    return tuple(sorted(given.items())) if isinstance(given, dict) else given


Horizon = Annotated[int, Field(ge=0, le=26)]
Threshold = NonNegativeFloat | tuple[tuple[str, NonNegativeFloat], ...] | None


class ForecastOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True)

    horizons: tuple[Horizon, ...] = Field(
        default=(0, 1, 2, 3), min_length=1, description="Weeks after the reference date to forecast."
    )
    delay: int = Field(default=1, ge=0, le=12, description="Weeks by which the series is reported late.")
    window: int = Field(default=104, ge=20, le=1040, description="Weeks that each fit learns from.")
    season_threshold: Annotated[Threshold, BeforeValidator(as_pairs)] = Field(
        default=None, description="One number, or a table by place. Estimated for each place that has none."
    )
    seed: int = Field(default=0, ge=0, lt=2**32, description="Seeds every random draw.")
    error_weeks: int = Field(default=26, ge=0, le=104, description="Past errors that set the quantiles.")
    covariate_max_age_days: int = Field(
        default=20, ge=0, le=90, description="A covariate that ends longer ago than this is stale."
    )

    glm_components: int = Field(default=4, ge=0, le=50, description="Principal components of the covariates.")
    lasso_penalty: float = Field(default=0.03, gt=0, le=1, description="L1 penalty on standardised data.")
    arima_search_weeks: int = Field(
        default=26, ge=1, le=52, description="Weeks between searches for an order."
    )
    network_epochs: int = Field(default=20, ge=1, le=10_000, description="Passes over the window.")
    network_learning_rate: float = Field(default=0.005, gt=0, le=1, description="Adam's step size.")
    network_weight_decay: float = Field(default=0.1, ge=0, le=10, description="L2 penalty on the weights.")
    bma_members: tuple[str, ...] = Field(
        default=("glm", "lasso", "arima", "fnn"), min_length=1, max_length=8, description="Models to average."
    )
    bma_weeks_near: int = Field(
        default=18, ge=8, le=104, description="Weeks behind the weights, to horizon 1."
    )
    bma_weeks_far: int = Field(default=17, ge=8, le=104, description="The same from horizon 2 on.")

    @field_validator("horizons", "bma_members", mode="before")
    @classmethod
    def accept_one_or_comma_separated(cls, given: object) -> object:
        if isinstance(given, str | int):
            return [part.strip() for part in str(given).split(",")]
        return given

    @field_validator("horizons", "bma_members")
    @classmethod
    def sort_without_repeats(cls, values: tuple) -> tuple:
        return tuple(sorted(set(values)))

    @field_validator("bma_members")
    @classmethod
    def require_other_models(cls, members: tuple[str, ...]) -> tuple[str, ...]:
        allowed = [name for name in MODELS if name not in ("bma", "ensemble")]
        if not set(members) <= set(allowed):
            raise ValueError(f"choose among {', '.join(allowed)}")
        return members

    def as_params(self) -> dict[str, Any]:
        """The models' options alone, without any that a subclass adds."""
        return self.model_dump(include=set(ForecastOptions.model_fields))
