"""The settings of the text models: `[news]` in tocsin.toml."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class TextOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    diseases: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    tagger: Literal["cues", "paper"] = "cues"
    tagger_folds: Literal[0, 2, 3, 4, 5, 6, 7, 8, 9, 10] = 0
    learning_curve: tuple[Annotated[float, Field(ge=0.1, lt=1)], ...] = (0.2, 0.5)
    word_vectors: str | None = None
    network_epochs: int = Field(default=100, ge=1)
    network_patience: int = Field(default=40, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**31)
