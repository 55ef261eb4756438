"""Fetching a model from a loopback hub that HF_ENDPOINT names."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agent_memsearch.embeddings.models import KNOWN, fetch
from support import MODEL, run, write

FILES = {"config.json": b"{}", "tokenizer.json": b"{}", "model.safetensors": b"weights"}
LATEST = "f" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        kind, revision, name = re.search(r"/(tree|resolve|revision)/(\w+)/?([^?]*)", self.path).groups()
        listing = [{"type": "file", "path": path, "size": len(text), "oid": path} for path, text in FILES.items()]
        commit = LATEST if revision == "main" else revision
        about = {"id": "a/model", "sha": commit, "siblings": [{"rfilename": path} for path in FILES]}
        if self.server.stalls:
            self.server.released.wait(60)
        if self.server.has_only_the_latest and commit != LATEST:
            self.send_error(404)
            return b""
        body = FILES[name] if kind == "resolve" else json.dumps(listing if kind == "tree" else about).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", commit)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths, server.stalls, server.has_only_the_latest = [], False, False
        server.released = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def env_of(hub, cache):
    return {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "0"}


def fetched(hub, cache, model):
    """The name of the snapshot, or the error."""
    script = "import sys; from agent_memsearch.embeddings.models import fetch; print(fetch(sys.argv[1]).name)"
    command = [sys.executable, "-c", script, model]
    done = subprocess.run(command, env=os.environ | env_of(hub, cache), text=True, capture_output=True)
    return (done.stdout or done.stderr).strip().rpartition("\n")[2]


@pytest.fixture
def real_weights(monkeypatch):
    monkeypatch.setitem(FILES, "model.safetensors", (fetch(MODEL) / "model.safetensors").read_bytes())


def test_a_known_model_comes_from_its_commit_once_and_another_follows_the_hub(hub, tmp_path, real_weights):
    assert fetched(hub, tmp_path, MODEL) == KNOWN[MODEL].commit
    hub.paths.clear()
    assert fetched(hub, tmp_path, MODEL) == KNOWN[MODEL].commit and hub.paths == []
    assert fetched(hub, tmp_path, "someone/else") == LATEST


def test_a_mirror_that_lacks_the_commit_can_serve_the_same_weights(hub, tmp_path, real_weights):
    hub.has_only_the_latest = True
    assert fetched(hub, tmp_path, MODEL) == LATEST
    hub.paths.clear()
    assert fetched(hub, tmp_path, MODEL) == LATEST and hub.paths == []


@pytest.mark.parametrize("has_only_the_latest", [False, True])
def test_other_weights_are_refused_and_not_kept(hub, tmp_path, has_only_the_latest):
    hub.has_only_the_latest = has_only_the_latest
    assert "other weights" in fetched(hub, tmp_path, MODEL)
    assert not list(tmp_path.rglob("model.safetensors"))


def test_when_the_hub_stalls_remember_still_saves_and_says_why(hub, root, tmp_path):
    hub.stalls = True
    env = env_of(hub, tmp_path) | {"MEMSEARCH_CACHE_DIR": tmp_path / "cache"}
    done = run(write(root, {"MEMORY.md": "- The boiler is old.\n"}), "remember", "The gate code is new.", env=env)
    assert "nothing has come from the hub" in done.stderr
    assert any("gate code" in file.read_text() for file in root.rglob("*.md"))
