"""An OpenAI-compatible embeddings endpoint on loopback, so that a peer can have the same model as memsearch."""

import json
import sqlite3
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from agent_memsearch.embeddings.models import fetch, full_name

MAX_TOKENS = 2048  # More than any chunk of the systems that use it.


@cache
def _encoder(model: str) -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(str(fetch(full_name(model))), model_kwargs={"dtype": torch.float32})
    encoder.max_seq_length = min(encoder.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    return encoder


def _embed(model: str, texts: list[str]) -> list[list[float]]:
    return _encoder(model).encode(texts, batch_size=4, normalize_embeddings=True).tolist()


def _embed_once(model: str, texts: list[str], kept: sqlite3.Connection) -> list[list[float]]:
    def vector_of(text: str) -> list[float] | None:
        row = kept.execute("SELECT vector FROM vectors WHERE model = ? AND text = ?", (model, text)).fetchone()
        return row and json.loads(row[0])

    with kept:
        kept.execute("CREATE TABLE IF NOT EXISTS vectors (model, text, vector, PRIMARY KEY (model, text))")
        if new := [text for text in dict.fromkeys(texts) if not vector_of(text)]:
            rows = [(model, text, json.dumps(vector)) for text, vector in zip(new, _embed(model, new), strict=True)]
            kept.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
    return [vector_of(text) or [] for text in texts]


@cache
def endpoint_for(model: str, vectors: Path | None = None) -> str:
    """The base URL of a server that runs the model in float32 for as long as this process lives.

    With the file `vectors`, no text is embedded twice, which suits any benchmark but one of speed.
    """
    kept = sqlite3.connect(vectors, check_same_thread=False) if vectors else None
    if kept is None:
        _encoder(model)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            found = _embed_once(model, texts, kept) if kept else _embed(model, texts)
            body = json.dumps({"data": [{"index": n, "embedding": v} for n, v in enumerate(found)]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"
