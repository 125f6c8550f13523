"""The settings of the niche model, among `[maps]` in tocsin.toml."""

from pydantic import BaseModel, ConfigDict, Field


class NicheOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    members: int = Field(default=64, ge=2, le=500)
    trees: int = Field(default=60, ge=1, le=5000)
    use_location: bool = True
    fewest_places: int = Field(default=30, ge=10)
    seed: int = Field(default=0, ge=0, lt=2**31)
