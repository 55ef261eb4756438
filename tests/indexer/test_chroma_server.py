"""`chroma_url`, against a real `chroma run` on loopback."""

import json
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from pathlib import Path

import chromadb
import httpx
import pytest
from daemon_support import bullets, eventually

from agent_memsearch.api import Memory, ServiceError
from agent_memsearch.indexer import chroma
from agent_memsearch.indexer.indexes import BOTH
from support import run, write

NOTES = {"MEMORY.md": "- Noor keeps bees on the roof\n", "memory/2026-03-01.md": bullets(60) + "- Deploy on Tuesdays\n"}


class Server:
    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", self.folder]
        command += ["--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(self._answers)

    def _answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/api/v2/heartbeat").is_success

    def kill(self):
        self.process.kill()
        self.process.wait()

    def collections(self, **scope):
        settings = chromadb.Settings(anonymized_telemetry=False)
        return chromadb.HttpClient("127.0.0.1", self.port, settings=settings, **scope).list_collections()

    def counts(self, **scope):
        return sorted(collection.count() for collection in self.collections(**scope))


@contextmanager
def with_the_clouds_quota(url):
    """A proxy to the server that refuses more than 300 records a call. It gives its own address."""

    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            body = json.loads(raw or "{}")
            if max(len(body.get("ids") or ()), body.get("n_results", 0)) > 300:
                return self.send_error(422, "Quota exceeded")
            reply = client.request(self.command, self.path, content=raw)
            self.send_response(reply.status_code)
            self.end_headers()
            return self.wfile.write(reply.content)

        do_GET = do_POST = do_DELETE = relay

    client = httpx.Client(base_url=url, headers={"Content-Type": "application/json"})
    with client, ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


@pytest.fixture
def server(root, tmp_path, monkeypatch):
    write(root, NOTES)
    server = Server(tmp_path / "server")
    monkeypatch.setenv("MEMSEARCH_CHROMA_URL", server.url)
    server.start()
    yield server
    server.kill()


def best(memory):
    return memory.search("which weekday do we release?", session="main")[0].text


def test_each_agent_and_audience_has_a_collection_and_no_text_is_sent(root, tmp_path, server, monkeypatch):
    other = Memory(write(tmp_path / "other", {"memory/2026-03-01.md": "- Ship on Fridays\n- Water the fern\n"}))
    memory = Memory(root)
    other.index(), memory.index()
    assert server.counts() == [1, 2, 61]
    assert not list(root.glob("memory/embeddings/*/chroma"))
    stored = b"".join(file.read_bytes() for file in server.folder.rglob("*") if file.is_file())
    assert not any(word in stored for word in (b"bees", b"Tuesdays", b"2026-03-01", os.fsencode(root)))
    through_the_server = memory.search("lot 919", session="main")
    monkeypatch.delenv("MEMSEARCH_CHROMA_URL")
    assert through_the_server == Memory(root).search("lot 919", session="main")
    write(root, {"memory/2026-03-01.md": "- Deploy on Tuesdays\n"})
    memory.index()
    assert server.counts() == [1, 1, 2]
    assert (best(memory), best(other)) == ("- Deploy on Tuesdays", "- Ship on Fridays")


def test_the_tenant_the_database_and_the_clouds_quota_are_kept_to(root, server, monkeypatch, caplog):
    httpx.post(f"{server.url}/api/v2/tenants", json={"name": "acme"}).raise_for_status()
    for name in ("first", "second"):
        httpx.post(f"{server.url}/api/v2/tenants/acme/databases", json={"name": name}).raise_for_status()
    write(root, {"memory/2026-03-02.md": "".join(f"- Crate {number} left\n" for number in range(320))})
    with with_the_clouds_quota(server.url) as url:
        monkeypatch.setenv("MEMSEARCH_CHROMA_URL", url)
        monkeypatch.setenv("MEMSEARCH_CHROMA_TENANT", "acme")
        for name in ("first", "second"):
            monkeypatch.setenv("MEMSEARCH_CHROMA_DATABASE", name)
            Memory(root).index()
            assert server.counts(tenant="acme", database=name) == [1, 381]
        assert server.counts() == [] and best(Memory(root)) == "- Deploy on Tuesdays"
        assert Memory(root).search("crate", session="main", k=300) and "local cache" not in caplog.text
        (root / "memory/2026-03-02.md").unlink()
        Memory(root).index()
        assert server.counts(tenant="acme", database="second") == [1, 61]
        monkeypatch.setenv("MEMSEARCH_CHROMA_DATABASE", "third")
        with pytest.raises(ServiceError, match=r"third.*chroma_database"):
            Memory(root).index()


def test_a_server_that_goes_away_mid_index_gives_a_clear_error_and_the_next_run_completes(root, server, caplog):
    memory = Memory(root)
    memory._access.indexes().sync(BOTH), memory._access.indexes().embed(BOTH)
    with pytest.raises(ServiceError, match=f"the Chroma server at 127.0.0.1:{server.port} failed"):
        memory._access.indexes().each(BOTH)[0].fill_chroma(lambda count: server.kill(), batch=20)
    done = run(root, "index", check=False)
    assert done.returncode == 1 and "check that it runs" in done.stderr
    with caplog.at_level(logging.WARNING):
        assert best(memory) == "- Deploy on Tuesdays"
    assert "searched the local cache" in caplog.text
    server.start()
    assert memory.index().embedded == 0
    assert server.counts() == [1, 61]


def test_a_server_that_loses_its_data_is_refilled(root, server):
    memory = Memory(root)
    memory.index()
    assert best(memory) == "- Deploy on Tuesdays"
    server.kill()
    shutil.rmtree(server.folder)
    server.start()
    assert [best(memory) for _ in range(3)] == ["- Deploy on Tuesdays"] * 3
    assert server.counts() == [1, 61]
    for collection in server.collections():
        collection.delete(ids=collection.get(limit=10)["ids"])
    assert memory.index().embedded == 0
    assert server.counts() == [1, 61]


def test_a_server_that_hangs_does_not_hold_up_a_search(root, server, monkeypatch):
    monkeypatch.setattr(chroma, "_CONNECT_SECONDS", 0.5)
    monkeypatch.setattr(chroma, "_READ_SECONDS", 0.5)
    memory = Memory(root)
    memory.index()
    assert best(memory) == "- Deploy on Tuesdays"
    server.process.send_signal(signal.SIGSTOP)
    assert best(memory) == "- Deploy on Tuesdays"
    with pytest.raises(ServiceError, match="timed out"):
        memory.index()


def test_the_token_is_sent_and_never_shown(root):
    tokens = []

    class Refuser(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.append(self.headers["Authorization"])
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Refuser) as refuser:
        threading.Thread(target=refuser.serve_forever, daemon=True).start()
        env = {"MEMSEARCH_CHROMA_URL": f"http://127.0.0.1:{refuser.server_port}", "MEMSEARCH_CHROMA_TOKEN": "sesame"}
        done = run(write(root, NOTES), "index", env=env, check=False)
        refuser.shutdown()
    assert set(tokens) == {"Bearer sesame"}
    assert "401" in done.stderr and "MEMSEARCH_CHROMA_TOKEN" in done.stderr and "sesame" not in done.stderr
