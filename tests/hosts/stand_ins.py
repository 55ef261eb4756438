"""Loopback stand-ins for the services that a real host talks to: a language model and Telegram's Bot API."""

import itertools
import json
import queue
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


class Service:
    """An HTTP server on a free loopback port. `answer(path, body)` returns a content type and a text.

    A model says `words`, with the HTTP `status`.
    """

    def __init__(self):
        self.status, self.words = 200, "Noted."
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                kind, text = service.answer(self.path.partition("?")[0], json.loads(raw) if raw[:1] == b"{" else {})
                with suppress(OSError):
                    self.send_response(service.status)
                    self.send_header("Content-Type", kind)
                    self.send_header("Content-Length", str(len(text.encode())))
                    self.end_headers()
                    self.wfile.write(text.encode())

            do_GET = do_POST

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, path, body):
        raise NotImplementedError

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class ChatModel(Service):
    """OpenAI's chat completions. It records each request, makes the tool calls in its script, then speaks."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.script, self.script_of_subagents = [], []

    def answer(self, path, body):
        if not path.endswith("/chat/completions"):
            return "application/json", '{"data": []}'
        self.requests.append(body)
        delta, reason = {"role": "assistant", "content": self.words}, "stop"
        script = self.script_of_subagents if "[Subagent Context]" in json.dumps(body) else self.script
        if script and body.get("tools"):
            name, arguments = script.pop(0)
            call = {"name": name, "arguments": json.dumps(arguments)}
            calls = [{"index": 0, "id": f"call{len(self.requests)}", "type": "function", "function": call}]
            delta, reason = {"role": "assistant", "tool_calls": calls}, "tool_calls"
        choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": reason}]
        chunks = [json.dumps({"id": "c", "object": "chat.completion.chunk", "choices": [one]}) for one in choices]
        return "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])


class Recorder(Service):
    """Records what Claude Code (Messages API), Codex (Responses API) or Gemini CLI sends.

    It calls the tools of memsearch that are in `script`, then speaks. The tool `shell` is the host's own.
    """

    def __init__(self):
        super().__init__()
        self.requests = []
        self.script = []

    def answer(self, path, body):
        speak = {"messages": self._claude, "responses": self._codex, "streamGenerateContent": self._gemini}
        if not (events := speak.get(re.split("[/:]", path)[-1])):
            return "application/json", "{}"
        self.requests.append(body)
        tool, arguments = self.script.pop(0) if self.script and body.get("tools") else (None, None)
        sent = (
            (f"event: {one['type']}\n" if "type" in one else "") + f"data: {json.dumps(one)}\n\n"
            for one in events(body, f"m{len(self.requests)}", tool, arguments)
        )
        return "text/event-stream", "".join(sent)

    def _codex(self, body, number, tool, arguments):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": self.words}]}
        if tool:
            item = {"type": "function_call", "call_id": number, "namespace": "mcp__memsearch", "name": tool}
            item["arguments"] = json.dumps(arguments)
        if tool == "shell":
            call = {"name": "exec_command", "arguments": json.dumps({"cmd": arguments["command"]})}
            item = {"type": "function_call", "call_id": number, **call}
        yield {"type": "response.output_item.done", "item": item | {"id": number}}
        yield {"type": "response.completed", "response": {"id": "r", "usage": _USAGE}}

    def _claude(self, body, number, tool, arguments):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": self.words}
        if tool:
            name = "Bash" if tool == "shell" else f"mcp__memsearch__{tool}"
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        message = {"id": number, "type": "message", "role": "assistant", "model": body["model"], "content": []}
        yield {"type": "message_start", "message": message | {"usage": _USAGE}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": _USAGE}
        yield {"type": "message_stop"}

    def _gemini(self, body, number, tool, arguments):
        name = "run_shell_command" if tool == "shell" else f"mcp_memsearch_{tool}"
        part = {"functionCall": {"name": name, "args": arguments}} if tool else {"text": self.words}
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


class Telegram(Service):
    """Enough of the Bot API to deliver messages to a bot and collect its replies."""

    BOT = {"id": 999, "is_bot": True, "first_name": "Bot", "username": "test_bot", "can_read_all_group_messages": True}

    def __init__(self):
        super().__init__()
        self.updates, self.methods = [], set()
        self.replies = queue.Queue()
        self.polled = threading.Event()
        self.ids = itertools.count(1)

    def say(self, sender, chat, text):
        """Send a message and wait for the reply. A negative chat id is a group, as on Telegram."""
        number = next(self.ids)
        message = {
            "message_id": number,
            "date": int(time.time()),
            "from": {"id": sender, "is_bot": False, "first_name": f"User{sender}"},
            "chat": {"id": chat, "type": "supergroup", "title": "Team"}
            if chat < 0
            else {"id": chat, "type": "private"},
            "text": text,
        }
        self.updates.append({"update_id": number, "message": message})
        return self.replies.get(timeout=90)

    def answer(self, path, body):
        method = path.rpartition("/")[2]
        self.methods.add(method)
        result = True
        if method == "getMe":
            result = self.BOT
        elif method == "getWebhookInfo":
            result = {"url": "", "pending_update_count": 0}
        elif method == "getUpdates":
            self.polled.set()
            time.sleep(0.5)
            result = [update for update in self.updates if update["update_id"] >= (body.get("offset") or 0)]
        elif method in ("sendMessage", "sendRichMessage", "sendDocument"):
            self.replies.put(body.get("text", ""))
            chat = {"id": int(body.get("chat_id", 0)), "type": "private"}
            result = {"message_id": next(self.ids), "date": int(time.time()), "chat": chat, "from": self.BOT}
        return "application/json", json.dumps({"ok": True, "result": result})
