"""Which commit of a model is fetched, from a loopback hub that HF_ENDPOINT names."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from agent_memsearch.workspace.settings import Settings
from support import write

FILES = {"config.json": "{}", "tokenizer.json": "{}", "model.safetensors": "weights"}
DEFAULTS = [Settings().model, Settings().reranker]
LATEST = "f" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        kind, revision, name = re.search(r"/(tree|resolve|revision)/(\w+)/?([^?]*)", self.path).groups()
        listing = [{"type": "file", "path": path, "size": len(text), "oid": path} for path, text in FILES.items()]
        commit = LATEST if revision == "main" else revision
        about = {"id": "a/model", "sha": commit, "siblings": [{"rfilename": path} for path in FILES]}
        body = (FILES[name] if kind == "resolve" else json.dumps(listing if kind == "tree" else about)).encode()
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
        server.paths = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def commits(hub, cache, *models):
    script = "import sys; from agent_memsearch.embeddings.models import fetch; "
    script += "print(*(fetch(name).name for name in sys.argv[1:]))"
    env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "0"}
    return subprocess.check_output([sys.executable, "-c", script, *models], env=os.environ | env, text=True).split()


def cache_latest(cache, model):
    files = {f"snapshots/{LATEST}/{name}": text for name, text in FILES.items()}
    write(Path(cache, f"models--{model.replace('/', '--')}"), files | {"refs/main": LATEST})


def test_the_default_models_stay_at_their_commits_and_others_follow_the_hub(hub, tmp_path):
    *pinned, other = commits(hub, tmp_path, *DEFAULTS, "someone/else")
    assert other == LATEST and len({LATEST, *pinned}) == 3
    hub.paths.clear()
    cache_latest(tmp_path, DEFAULTS[0])
    assert commits(hub, tmp_path, *DEFAULTS) == pinned and hub.paths == []


def test_a_model_that_was_cached_at_another_commit_needs_no_network(hub, tmp_path):
    cache_latest(tmp_path, DEFAULTS[0])
    assert commits(hub, tmp_path, DEFAULTS[0]) == [LATEST] and hub.paths == []
