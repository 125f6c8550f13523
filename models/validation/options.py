"""The settings of the report scorers: `[validation]` in tocsin.toml."""

from pydantic import BaseModel, ConfigDict, Field


class ValidationOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_error: float = Field(default=0.24, gt=0, le=0.5)
    layers: int = Field(default=5, ge=1, le=40)
    members: int = Field(default=6, ge=1, le=20)
    subset: float = Field(default=0.4, gt=0, le=1)
    max_variation: float = Field(default=0.05, gt=0, le=1)
    seed: int = Field(default=0, ge=0, lt=2**31)
