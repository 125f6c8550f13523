"""The settings of the text models: `[news]` in tocsin.toml."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class TextOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    diseases: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    tagger: Literal["cues", "paper"] = "cues"
    seed: int = Field(default=0, ge=0, lt=2**31)
