"""Local model servers, played on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from distilling_support import DECISION, PRIVATE_NOTE, bullets, memory, text_of

from agent_memsearch.api import ServiceError
from support import write

PLAN = json.dumps(
    {"changes": [{"op": "add", "path": "MEMORY.md", "text": DECISION, "sources": [{"path": PRIVATE_NOTE, "line": 1}]}]}
)
CHAT = "/v1/chat/completions"


@pytest.fixture
def server(root, monkeypatch):
    """Each of its `routes` takes a request and gives a reply, or an HTTP status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            server.posts += [request] if request else []
            reply = server.routes.get(self.path, lambda _: 404)(request)
            self.send_response(reply if isinstance(reply, int) else 200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    write(root, {PRIVATE_NOTE: bullets(DECISION)})
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes, server.posts = {}, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MEMSEARCH_LLM_URL", f"http://me:s3cret@127.0.0.1:{server.server_port}/v1")
        yield server
        server.shutdown()


def completion(content=PLAN, **usage):
    return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}], "usage": usage}


def write_long_note(root):
    more = (f"Decided to move service {n} of region {n * 7} to port {8000 + n}, since it clashed." for n in range(150))
    write(root, {PRIVATE_NOTE: bullets(DECISION, *more)})


def test_json_is_asked_for_unless_the_server_refuses(root, server, caplog):
    server.routes[CHAT] = lambda request: 400 if "response_format" in request else completion()
    memory(root).consolidate()
    assert [post.get("response_format") for post in server.posts] == [{"type": "json_object"}, None]
    assert DECISION in text_of(root) and "the model at 127.0.0.1" in caplog.text and "s3cret" not in caplog.text


def test_content_may_be_a_list_of_parts(root, server):
    thought = {"type": "thinking", "text": '{"changes": []}'}
    server.routes[CHAT] = lambda _: completion([thought, {"type": "text", "text": PLAN[:30]}, PLAN[30:]])
    # A server may tell its version as Ollama does, and lack the rest of that API.
    server.routes["/api/version"] = lambda _: {"version": "1"}
    memory(root).consolidate()
    assert DECISION in text_of(root)


def test_ollama_is_given_a_context_that_holds_the_brief(root, server):
    def tokens(request):
        return sum(len(message["content"]) for message in request["messages"]) // 3

    write_long_note(root)
    server.routes["/api/version"] = lambda _: {"version": "0.12.0"}
    server.routes["/api/chat"] = lambda request: {"message": {"content": "[]"}, "prompt_eval_count": tokens(request)}
    memory(root).consolidate(dry_run=True)
    post = server.posts[0]
    assert post["options"]["num_ctx"] >= tokens(post) + 4096 > 8192
    assert (post["format"], post["stream"], post["truncate"]) == ("json", False, False)


def test_a_brief_that_the_server_cut_is_noticed(root, server):
    write_long_note(root)
    server.routes[CHAT] = lambda _: completion(prompt_tokens=2048)
    with pytest.raises(ServiceError, match=r"read only 2,048 tokens.*lower llm_max_chars"):
        memory(root).consolidate()
    assert text_of(root) == ""
