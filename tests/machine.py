"""Stand-ins for what a machine has around memsearch: `crontab`, `openclaw` and a chat service's webhook."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

_CRONTAB = """#!/bin/sh
here=${0%/*}
if [ -e "$here/refuse" ]; then echo "You are not allowed to use this program" >&2; exit 1; fi
case $1 in
-l) if [ -e "$here/table" ]; then /bin/cat "$here/table"; else echo "no crontab for user" >&2; exit 1; fi ;;
-) /bin/cat > "$here/table"; echo write >> "$here/writes" ;;
*) exit 2 ;;
esac
"""

# The shapes are those of OpenClaw 2026.9.6.
_OPENCLAW = """
import json, pathlib, sys
file = pathlib.Path(sys.argv[0]).with_name("openclaw-state.json")
state, words = json.loads(file.read_text()), sys.argv[1:]
state["calls"].append(words)
option = lambda flag: words[words.index(flag) + 1] if flag in words else None
if words[0] == "cron" and state.get("down"):
    sys.exit("gateway closed (1006)")
print("[plugins] loaded")
if words[:2] == ["agents", "list"]:
    print(json.dumps(state["agents"], indent=1))
elif words[:2] == ["cron", "list"]:
    print(json.dumps({"jobs": state["jobs"]}, indent=1))
    for job in state["jobs"]:
        job["status"] = "ok"
elif words[:2] == ["cron", "add"]:
    key = option("--declaration-key")
    state["jobs"] = [job for job in state["jobs"] if job.get("declarationKey") != key] + [{
        "id": f"id-{len(state['calls'])}", "name": option("--name"), "declarationKey": key, "enabled": True,
        "agentId": option("--agent"), "schedule": {"kind": "cron", "expr": option("--cron"), "tz": option("--tz")},
        "payload": {"kind": "command", "argv": json.loads(option("--command-argv"))},
        "delivery": {"mode": "none" if "--no-deliver" in words else "announce"},
    }]
elif words[:2] == ["cron", "rm"]:
    state["jobs"] = [job for job in state["jobs"] if job["id"] != words[2]]
file.write_text(json.dumps(state))
"""


class Machine:
    """A folder that is the whole of PATH, so that no real `crontab` or `openclaw` can be reached."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.table = folder / "table"
        self._state = folder / "openclaw-state.json"
        self.env = {"PATH": str(folder), "MEMSEARCH_WORKSPACE": ""}

    def _program(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)
        return self

    def with_crontab(self):
        return self._program("crontab", _CRONTAB)

    def with_openclaw(self, agents, jobs=()):
        listed = [{"id": name, "workspace": str(folder), "bindings": 0} for name, folder in agents.items()]
        self._state.write_text(json.dumps({"agents": listed, "jobs": list(jobs), "calls": []}))
        return self._program("openclaw", f"#!{sys.executable} -IS\n{_OPENCLAW}")

    def openclaw(self, **changes):
        """OpenClaw's state, after any changes to it."""
        state = json.loads(self._state.read_text()) | changes
        self._state.write_text(json.dumps(state))
        return state

    def fire(self, name):
        """Run a crontab line as cron does: cut at the first bare `%`, in `sh`, with no environment."""
        [line] = [line for line in self.table.read_text().split("\n") if line.endswith(name)]
        command = re.split(r"(?<!\\)%", line.split(None, 5)[5])[0].replace("\\%", "%")
        return subprocess.run(["env", "-i", "/bin/sh", "-c", command], capture_output=True, text=True, cwd="/")

    def variables(self):
        return {**os.environ, **self.env}


@contextmanager
def webhook(*replies):
    """A loopback server that gives these `(status, body, headers)` replies, then plain 200s, and keeps the posts."""
    hook, waiting = SimpleNamespace(posts=[]), list(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            hook.posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            status, body, headers = waiting.pop(0) if waiting else (200, "ok", {})
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.url = f"http://127.0.0.1:{server.server_port}/send?access_token=T0KEN"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hook
        finally:
            server.shutdown()
