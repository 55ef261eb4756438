"""Models run by sentence-transformers: the reference, for any model and on a GPU where there is one."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers.utils import logging as transformers_logging

from ..workspace.errors import ModelError
from .models import MAX_TOKENS, fetch
from .workers import first_line

M = TypeVar("M", SentenceTransformer, CrossEncoder)


def load(kind: Callable[..., M], name: str, device: str | None = None, **model_options: Any) -> M:
    """Load a model, by default in float32, with its sequence length capped. A model's own code is never run."""
    folder = fetch(name)
    bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()
    try:
        options = {"dtype": torch.float32, **model_options}
        model = kind(str(folder), device=device, local_files_only=True, model_kwargs=options)
    except Exception as error:  # A folder can be wrong in as many ways as there are libraries under this call.
        raise ModelError(
            f"can't load the model {name} ({first_line(error)}); "
            f"use a sentence-transformers model, or delete {folder} if its download is damaged"
        ) from error
    finally:
        if bars:
            transformers_logging.enable_progress_bar()
    model.max_seq_length = min(model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    return model


def prompts_of(model: SentenceTransformer, name: str) -> dict[str, str]:
    """What the model wants in front of a query and of a passage."""
    prompts = model.prompts
    default = prompts.get(model.default_prompt_name or "") or ""
    passage = next((prompts[key] for key in ("document", "passage", "corpus") if prompts.get(key)), default)
    if not any(prompts.values()) and "e5-" in name.lower() and "instruct" not in name.lower():
        return {"query": "query: ", "passage": "passage: "}  # The E5 family states its prompts only in prose.
    return {"query": prompts.get("query") or default, "passage": passage or ""}


class TorchEmbedder:
    def __init__(self, name: str) -> None:
        self._model = load(SentenceTransformer, name)
        self._lock = threading.Lock()  # The tokenizer is reconfigured by every call.
        self._prompts = prompts_of(self._model, name)

    def fits(self, text: str, kind: str) -> bool:
        with self._lock:
            tokens = self._model.tokenizer.encode(self._prompts[kind] + text, verbose=False)
        return len(tokens) <= (self._model.max_seq_length or MAX_TOKENS)

    def count_tokens(self, text: str) -> int:
        with self._lock:
            return len(self._model.tokenizer.tokenize(text))

    def embed(self, texts: Sequence[str], kind: str) -> NDArray[np.float32]:
        encode = self._model.encode_query if kind == "query" else self._model.encode_document
        with self._lock:
            return np.asarray(encode(list(texts), prompt=self._prompts[kind], show_progress_bar=False), np.float32)


class TorchPairScorer:
    def __init__(self, name: str) -> None:
        self._model = load(CrossEncoder, name)
        self.vocabulary_size: int = self._model.tokenizer.vocab_size
        self._lock = threading.Lock()

    def score(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        with self._lock:
            logits = self._model.predict(list(pairs), activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return np.asarray(logits, np.float32).reshape(len(pairs), -1)
