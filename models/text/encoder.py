"""A pretrained sentence encoder from Hugging Face or a folder, on the GPU if there is one."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from models.errors import TocsinError

LONGEST_TOKENS = 64
BATCH = 32


class Encoder:
    def __init__(self, name: str) -> None:
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            self.model = AutoModel.from_pretrained(name, use_safetensors=True).to(self.device).eval()
        except (OSError, ValueError) as error:
            raise TocsinError(f"Cannot load the encoder {name}: {str(error).splitlines()[0]}") from error

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return a vector of length 1 for each text."""
        vectors = np.zeros((len(texts), self.model.config.hidden_size), np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")
        for first in range(0, len(texts), BATCH):
            rows = by_length[first : first + BATCH]
            batch = self.tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=LONGEST_TOKENS,
                return_tensors="pt",
            ).to(self.device)
            with torch.inference_mode():
                states = self.model(**batch).last_hidden_state * batch["attention_mask"][..., None]
                vectors[rows] = torch.nn.functional.normalize(states.sum(1)).cpu().numpy()
        return vectors

    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return the mean input embedding of each word's pieces."""
        table = self.model.get_input_embeddings().weight.detach().cpu().numpy()
        pieces = self.tokenizer(list(words), add_special_tokens=False)["input_ids"]
        return np.array([table[ids or [self.tokenizer.unk_token_id]].mean(0) for ids in pieces])


@cache
def load_encoder(name: str) -> Encoder:
    return Encoder(str(Path(name).expanduser()) if name.startswith("~") else name)
