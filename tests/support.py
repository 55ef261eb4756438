"""Helpers that the tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
TODAY = "2026-03-15"
ROOT = Path(__file__).parents[1]
MEMSEARCH = str(Path(sys.executable).with_name("memsearch"))

# Models stay in the real cache, so that they are fetched and exported once.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
os.environ.setdefault("HF_HOME", str(_CACHE / "huggingface"))
_MODELS = os.environ.get("MEMSEARCH_CACHE_DIR") or str(_CACHE / "memsearch")


def isolate(monkeypatch, home):
    for name in list(os.environ):
        if name.startswith(("MEMSEARCH_", "OPENCLAW_", "XDG_", "CLAUDE", "CODEX_", "GEMINI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("MEMSEARCH_CACHE_DIR", _MODELS)
    monkeypatch.setenv("MEMSEARCH_MODEL", MODEL)
    monkeypatch.setenv("MEMSEARCH_RERANKER", RERANKER)
    monkeypatch.setenv("MEMSEARCH_DAEMON", "off")


def write(root, files):
    """Write `{relative path: text or bytes}` under root."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def run(root, *arguments, stdin=None, env=None, check=True):
    """Run the real command in a workspace. It never ends in a traceback."""
    variables = {**os.environ, "MEMSEARCH_WORKSPACE": str(root), **(env or {})}
    done = subprocess.run(
        [MEMSEARCH, *map(str, arguments)],
        input=stdin or "",
        env=variables,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def run_json(root, *arguments, **options):
    return json.loads(run(root, *arguments, "--json", **options).stdout)


def build_set(folder, name):
    """Build one of the invented, labelled workspaces in benchmarks/sets."""
    subprocess.run([sys.executable, ROOT / "benchmarks/messy.py", folder, name], check=True, capture_output=True)
    return folder / name
