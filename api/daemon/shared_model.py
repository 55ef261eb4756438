"""The daemon's embedding model, used from another process so that it isn't loaded twice: both ends of the call."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...embeddings.encoder import Encoder, TextKind, Vectors, load_encoder
from .client import ask


class DaemonsEncoder(Encoder):
    """Where no daemon answers, it has `own` do the work."""

    def __init__(self, own: Encoder, env: Mapping[str, str]) -> None:
        super().__init__(own.name, own.backend)
        self._own: Encoder = own
        self._env = env
        self._has_daemon = True

    def encode(self, texts: Sequence[str], kind: TextKind = "passage") -> Vectors:
        if texts and self._has_daemon and not self._own.loaded:
            self._own.prepare()
            call = {"op": "embed", "model": self.name, "backend": self.backend, "texts": list(texts), "kind": kind}
            if reply := ask(call, self._env, start=True):
                return np.frombuffer(base64.b64decode(reply["vectors"]), np.float32).reshape(len(texts), -1)
            self._has_daemon = False
        return self._own.encode(texts, kind)


def serve_embedding(call: dict[str, Any]) -> dict[str, Any]:
    vectors = load_encoder(call["model"], call["backend"]).encode(call["texts"], call["kind"])
    return {"vectors": base64.b64encode(vectors.astype(np.float32).tobytes()).decode()}
