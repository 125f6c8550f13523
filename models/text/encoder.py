"""A pretrained sentence encoder from Hugging Face or a folder, on the GPU if there is one."""

import logging
from collections import ChainMap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from models.errors import TocsinError
from models.threads import one_torch_thread

log = logging.getLogger(__name__)

LONGEST_TOKENS = 64
BATCH = 32
MOST_THREADS = 8


class Encoder:
    def __init__(self, name: str) -> None:
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        abilities = torch.cpu.get_capabilities()
        self.is_quicker_in_half = self.device == "cpu" and any(
            map(abilities.get, ("avx512_bf16", "amx_bf16"))
        )
        self.remembered: dict[str, np.ndarray] = {}
        try:
            self.tokenizer, self.model = load_pretrained(name)
        except (OSError, ValueError) as error:
            raise TocsinError(f"Cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
        self.model.to(self.device).eval()

    def encode(self, texts: Sequence[str], remember: bool = False) -> np.ndarray:
        """Return a vector of length 1 for each text. Training meets the same ones in every fold."""
        vectors = self.remembered if remember else {}
        new = sorted(
            {text for text in texts if text not in self.remembered}, key=lambda text: (len(text), text)
        )
        parts = [new[first : first + BATCH] for first in range(0, len(new), BATCH)]
        batches = [
            self.tokenizer(
                part, padding=True, truncation=True, max_length=LONGEST_TOKENS, return_tensors="pt"
            )
            for part in parts
        ]
        with one_torch_thread() as threads, ThreadPoolExecutor(min(threads, MOST_THREADS)) as pool:
            for part, encoded in zip(parts, pool.map(self.encode_batch, batches), strict=True):
                vectors.update(zip(part, encoded, strict=True))
        known = ChainMap(vectors, self.remembered)
        return np.array([known[text] for text in texts]).reshape(len(texts), self.model.config.hidden_size)

    def encode_batch(self, batch: Any) -> np.ndarray:
        with (
            torch.inference_mode(),
            torch.autocast(self.device, torch.bfloat16, enabled=self.is_quicker_in_half),
        ):
            states = self.model(**batch.to(self.device)).last_hidden_state
        summed = (states * batch["attention_mask"][..., None]).float().sum(1)
        return torch.nn.functional.normalize(summed).cpu().numpy()

    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return the mean input embedding of each word's pieces."""
        table = self.model.get_input_embeddings().weight.detach().cpu().numpy()
        pieces = self.tokenizer(list(words), add_special_tokens=False)["input_ids"]
        return np.array([table[ids or [self.tokenizer.unk_token_id]].mean(0) for ids in pieces])


def load_pretrained(name: str) -> tuple[Any, Any]:
    """A copy on disk comes first: a newer upload under the same name would not fit the trained weights."""

    def load(local_files_only: bool) -> tuple[Any, Any]:
        model = AutoModel.from_pretrained(name, use_safetensors=True, local_files_only=local_files_only)
        return AutoTokenizer.from_pretrained(name, local_files_only=local_files_only), model

    with suppress(OSError):
        return load(local_files_only=True)
    log.info("Downloading the encoder %s", name)
    return load(local_files_only=False)


@cache
def load_encoder(name: str) -> Encoder:
    return Encoder(str(Path(name).expanduser()) if name.startswith("~") else name)
