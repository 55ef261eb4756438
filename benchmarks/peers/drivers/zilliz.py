"""Zilliz's memsearch through its Python API: Milvus Lite, the `local` provider, and its defaults otherwise."""

import asyncio
from pathlib import Path

from memsearch import MemSearch
from protocol import Search, cite, serve


def index(workspace: Path, store: Path, model: str) -> Search:
    run = asyncio.new_event_loop().run_until_complete
    memory = MemSearch([workspace], embedding_provider="local", embedding_model=model, milvus_uri=f"{store}/milvus.db")
    if failed := run(memory.index_with_report()).failed_files:
        raise SystemExit(f"not indexed: {failed}")
    return lambda question, k: [
        cite(Path(hit["source"]).relative_to(workspace).as_posix(), hit["start_line"], hit["end_line"])
        for hit in run(memory.search(question, top_k=k))
    ]


serve(index)
