"""What a workspace holds once `index` has run, in a form that can be compared."""

import json
from pathlib import Path
from typing import Any

import chromadb
from chromadb.config import Settings

from agent_memsearch.api import Memory
from agent_memsearch.indexer.index import Index
from agent_memsearch.indexer.indexes import BOTH, Indexes

from . import notes
from .forks import succeed


def _check_chroma(index: Index) -> None:
    with index.opened() as store:
        assert not store.pending_count(), "entries are left without a vector"
        cached = {key.hex() for _, key, _ in store.vectors_after(0, store.vector_count())}
    client = chromadb.PersistentClient(index.folder / "chroma", Settings(anonymized_telemetry=False))
    held = {key for collection in client.list_collections() for key in collection.get(include=[])["ids"]}
    assert held == cached, f"Chroma lacks {len(cached - held)} vectors and has {len(held - cached)} too many"


def _print_contents(root: Path) -> None:
    memory = Memory(root)
    memory.index()
    indexes = Indexes(memory.workspace, memory.env)
    for index in indexes.each(BOTH):
        _check_chroma(index)
    # The log has an entry for each run, so a run that was repeated rightly shows there.
    chunks = [chunk for chunk in indexes.chunks(BOTH) if chunk.path != notes.LOG]
    found = {
        "notes": {path: text for path, text in notes.read(root).items() if path != notes.LOG},
        "index": [(chunk.path, chunk.start_line, chunk.text, chunk.audience) for chunk in chunks],
        "proposals": [(proposal.path, proposal.text) for proposal in memory.review().proposals],
        "leftovers": [file.name for name in (".memsearch-*", "*.kept-*", "*.tmp") for file in root.rglob(name)],
        "unfinished plans": unfinished_plans(root),
    }
    print(json.dumps(found))


def unfinished_plans(root: Path) -> list[str]:
    return [file.name for file in root.glob("memory/.history/[0-9]*") if file.suffix != ".json"]


def contents(root: Path) -> dict[str, Any]:
    """Also checks that Chroma holds the very vectors that the index has cached."""
    return json.loads(succeed(lambda: _print_contents(root)))


def require_same(found: dict[str, Any], wanted: dict[str, Any]) -> None:
    for part in wanted:
        assert found[part] == wanted[part], f"{part}: found {found[part]}, wanted {wanted[part]}"
