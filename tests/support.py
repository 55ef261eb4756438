"""Helpers that the tests share."""

import atexit
import json
import os
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from command_server import CommandServer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
TODAY = "2026-03-15"
ROOT = Path(__file__).parents[1]
MEMSEARCH = str(Path(sys.executable).with_name("memsearch"))

# Models stay in the real cache, so that they are fetched and exported once.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
os.environ.setdefault("HF_HOME", str(_CACHE / "huggingface"))
_SETTINGS = {
    "MEMSEARCH_CACHE_DIR": os.environ.get("MEMSEARCH_CACHE_DIR") or str(_CACHE / "memsearch"),
    "MEMSEARCH_MODEL": MODEL,
    "MEMSEARCH_RERANKER": RERANKER,
    "MEMSEARCH_DAEMON": "off",
}
_CALLERS_OWN = ("MEMSEARCH_", "OPENCLAW_", "XDG_", "CLAUDE", "CODEX_", "GEMINI_")
_USUAL = {name: value for name, value in os.environ.items() if not name.startswith(_CALLERS_OWN)} | _SETTINGS
_READ_AT_START = re.compile(r"(?:PYTHON|LANG|LC_|XDG_|TMP|HF_(?!HUB_DISABLE_TELEMETRY)).*")


def isolate(monkeypatch, home):
    for name in list(os.environ):
        if name.startswith(_CALLERS_OWN):
            monkeypatch.delenv(name)
    for name, value in (_SETTINGS | {"HOME": str(home)}).items():
        monkeypatch.setenv(name, value)


def write(root, files):
    """Write `{relative path: text or bytes}` under root."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


@cache
def _server():
    home = tempfile.TemporaryDirectory()
    server = CommandServer(_USUAL | {"HOME": home.name})
    atexit.register(lambda: (server.close(), home.cleanup()))
    return server


def _may_fork(env):
    """Whether it differs from the usual set-up only in what a command reads after it has started."""
    changed = {name for name in {*env, *_USUAL} if env.get(name) != _USUAL.get(name)}
    return changed.isdisjoint(_SETTINGS) and not any(map(_READ_AT_START.fullmatch, changed))


def run(root, *arguments, stdin=None, env=None, check=True):
    """Run the real command in a workspace, in a process of its own. It never ends in a traceback."""
    given = {**os.environ, "MEMSEARCH_WORKSPACE": root, **(env or {})}
    variables, words = {name: str(value) for name, value in given.items()}, list(map(str, arguments))
    if _may_fork(variables):
        done = _server().run(words, stdin or "", variables, Path.cwd())
    else:
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 300}
        done = subprocess.run([MEMSEARCH, *words], input=stdin or "", env=variables, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def run_json(root, *arguments, **options):
    return json.loads(run(root, *arguments, "--json", **options).stdout)


def build_set(folder, name):
    """Build one of the invented, labelled workspaces in benchmarks/sets."""
    subprocess.run([sys.executable, ROOT / "benchmarks/messy.py", folder, name], check=True, capture_output=True)
    return folder / name
