"""Chroma as tutorials use it: chunks of whole lines up to 800 characters, and vectors only."""

import os
from collections.abc import Iterator
from pathlib import Path

import chromadb
import httpx
from chromadb.config import Settings
from protocol import Search, cite, notes_in, serve

CHUNK = 800
BATCH = 64


def chunks(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or len("\n".join(lines[start : end + 1])) > CHUNK:
            if text := "\n".join(lines[start:end]).strip():
                yield start + 1, end, text
            start = end


def index(workspace: Path, store: Path, model: str) -> Search:
    endpoint = httpx.Client(base_url=os.environ["BENCHMARK_EMBEDDINGS"], timeout=None, trust_env=False)

    def embed(texts: list[str]) -> list[list[float]]:
        reply = endpoint.post("/embeddings", json={"input": texts}).raise_for_status()
        return [row["embedding"] for row in reply.json()["data"]]

    client = chromadb.PersistentClient(store / "chroma", Settings(anonymized_telemetry=False))
    collection = client.get_or_create_collection(
        "notes", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
    )
    found = [(text, cite(path, *span)) for path, lines in notes_in(workspace) for *span, text in chunks(lines)]
    for start in range(0, len(found), BATCH):
        texts, places = map(list, zip(*found[start : start + BATCH], strict=True))
        ids = [str(start + n) for n in range(len(texts))]
        collection.upsert(ids=ids, embeddings=embed(texts), metadatas=places, documents=texts)
    return lambda question, k: collection.query(embed([question]), n_results=k, include=["metadatas"])["metadatas"][0]


serve(index)
