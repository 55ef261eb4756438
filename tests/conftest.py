"""Every test runs with a real small model, no daemon, and a home of its own."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from support import MODEL, RERANKER

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Models stay in the real cache, so that they are fetched and exported once.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
os.environ.setdefault("HF_HOME", str(_CACHE / "huggingface"))
_MODELS = os.environ.get("MEMSEARCH_CACHE_DIR") or str(_CACHE / "memsearch")


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("MEMSEARCH_", "OPENCLAW_", "XDG_", "CLAUDE", "CODEX_", "GEMINI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("MEMSEARCH_CACHE_DIR", _MODELS)
    monkeypatch.setenv("MEMSEARCH_MODEL", MODEL)
    monkeypatch.setenv("MEMSEARCH_RERANKER", RERANKER)
    monkeypatch.setenv("MEMSEARCH_DAEMON", "off")


@pytest.fixture
def root(tmp_path):
    """An empty workspace."""
    (tmp_path / "workspace" / "memory").mkdir(parents=True)
    return tmp_path / "workspace"
