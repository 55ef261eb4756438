"""Text to unit vectors, and pairs of texts to scores. A model loads on first use, once in a process."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import ClassVar, Generic, Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..workspace.files.text import printable
from . import onnx_backend
from .models import cached_folder, choose_backend, fetch, full_name, identity

Vectors = NDArray[np.float32]
TextKind = Literal["query", "passage"]
R = TypeVar("R")

_ALWAYS_FITS = 30  # characters


class _Embedder(Protocol):
    def fits(self, text: str, kind: str) -> bool: ...
    def count_tokens(self, text: str) -> int: ...
    def embed(self, texts: Sequence[str], kind: str) -> Vectors: ...


class _PairScorer(Protocol):
    vocabulary_size: int

    def score(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]: ...


class _Model(Generic[R]):
    """`fingerprint` names all that decides the model's numbers, and is safe in a file name."""

    role: ClassVar[str]

    def __init__(self, name: str, backend: str) -> None:
        self.name = name
        self.backend = backend
        self.fingerprint = f"{identity(name)}-{backend}{onnx_backend.EXPORT_VERSION if backend == 'onnx' else ''}"
        self._lock = threading.Lock()
        self._loaded: R | None = None

    @property
    def loaded(self) -> bool:
        return self._loaded is not None

    @property
    def prepared(self) -> bool:
        """Whether loading needs no download and no export."""
        if self.backend == "onnx":
            return self.loaded or onnx_backend.export_folder(self.name).is_dir()
        return self.loaded or cached_folder(self.name) is not None

    def prepare(self, progress: bool = False) -> None:
        """Download and export the model if that is still to do, without loading it."""
        if self.backend == "onnx":
            onnx_backend.ensure_export(self.role, self.name, progress)
        else:
            fetch(self.name)

    def load(self) -> R:
        with self._lock:
            if self._loaded is None:
                self._loaded = self._load()
            return self._loaded

    def _load(self) -> R:
        raise NotImplementedError


class Encoder(_Model[_Embedder]):
    role = "embedder"

    def _load(self) -> _Embedder:
        if self.backend == "onnx":
            return onnx_backend.OnnxEmbedder(self.name)
        from .torch_backend import TorchEmbedder

        return TorchEmbedder(self.name)

    def _windows(self, text: str, kind: TextKind) -> list[str]:
        if len(text) <= _ALWAYS_FITS or self.load().fits(text, kind):
            return [text]
        middle = len(text) // 2
        space = text.find(" ", middle, middle + 15)
        cut = space if space > 0 else middle
        return self._windows(text[:cut], kind) + self._windows(text[cut:], kind)

    def is_word(self, word: str) -> bool:
        """Whether the model has the word whole in its vocabulary, which a misspelling hardly ever is."""
        return self.load().count_tokens(f"a {word}") == 2

    def encode(self, texts: Sequence[str], kind: TextKind = "passage") -> Vectors:
        """A unit vector for each text. One that passes the model's token limit is the mean of its parts."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        windows = [self._windows(printable(text) or " ", kind) for text in texts]
        vectors = _unit(self.load().embed([window for parts in windows for window in parts], kind))
        starts = np.cumsum([0, *(len(parts) for parts in windows[:-1])])
        return _unit(np.add.reduceat(vectors, starts))


class Reranker(_Model[_PairScorer]):
    role = "scorer"

    def _load(self) -> _PairScorer:
        if self.backend == "onnx":
            return onnx_backend.OnnxPairScorer(self.name)
        from .torch_backend import TorchPairScorer

        return TorchPairScorer(self.name)

    @property
    def multilingual(self) -> bool:
        """English vocabularies have 30,000 to 50,000 tokens, and multilingual ones over 100,000."""
        return self.load().vocabulary_size > 100_000

    def score(self, query: str, passages: Sequence[str]) -> NDArray[np.float32]:
        """How well each passage answers the query, as a logit."""
        if not passages:
            return np.zeros(0, np.float32)
        return self.load().score([(printable(query), printable(passage)) for passage in passages])[:, -1]


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))


_encoder, _reranker = cache(Encoder), cache(Reranker)
_registry_lock = threading.Lock()


def load_encoder(model: str, backend: str = "auto") -> Encoder:
    name = full_name(model)
    with _registry_lock:
        return _encoder(name, choose_backend(name, backend))


def load_reranker(model: str, backend: str = "auto") -> Reranker:
    name = full_name(model)
    with _registry_lock:
        return _reranker(name, choose_backend(name, backend))
