"""The settings of the farm models, among `[farms]` in tocsin.toml."""

from pydantic import BaseModel, ConfigDict, Field


class FarmOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    window_days: int = Field(default=21, ge=1, le=120)
    restock_days: int = Field(default=180, ge=1)
    network_epochs: int = Field(default=300, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**31)
