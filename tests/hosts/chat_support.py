"""Chats as the hosts hand them over, and the OpenClaw plugin under a stand-in for its gateway."""

import json
import shutil
import subprocess

import pytest

from support import MEMSEARCH, ROOT, run, write

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

OWNER = {"sessionKey": "agent:main:main", "channel": "telegram", "senderId": "1001", "chatId": "1001"}

_GATEWAY = """
import { readFileSync } from "node:fs";
import plugin from "./index.js";

const { pluginConfig, config, runs } = JSON.parse(readFileSync(0, "utf8"));
const hooks = {};
const on = (name, handler) => (hooks[name] = handler);
plugin.register({ pluginConfig, config, logger: console, on, registerHook: on, registerTool() {} });
for (const [runId, { who, event, bootstrap }] of runs.entries()) {
  const ctx = { agentId: "main", trigger: "user", runId, ...who };
  hooks.before_model_resolve({}, ctx);
  const context = { agentId: "main", sessionKey: ctx.sessionKey, cfg: config, ...bootstrap };
  if (bootstrap) await hooks["agent:bootstrap"]({ context });
  console.log(JSON.stringify((await hooks.before_prompt_build(event, ctx))?.prependContext ?? ""));
}
"""


def git(folder, *arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@t.example", "-c", "protocol.file.allow=always")
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def repository(folder, *options):
    git(write(folder, {"src/main.py": "", "docs/index.txt": ""}), "init", *options)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder


def worktree(checkout, folder):
    git(checkout, "worktree", "add", "--detach", folder)
    return folder


def record(role, content, **fields):
    """A record of Claude Code's transcript."""
    return {"type": role, "sessionId": "s1", "message": {"role": role, "content": content}, **fields}


def transcript(folder, records):
    return write(folder, {"s1.jsonl": "".join(json.dumps(one) + "\n" for one in records)}) / "s1.jsonl"


def claude_hook(root, event, **fields):
    request = json.dumps({"hook_event_name": event, "cwd": str(root), "session_id": "s1", **fields})
    done = run(root, "hook", "claude-code", "--workspace", root, "--timeout=60", stdin=request)
    assert done.stderr == ""
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def plugin_blocks(root, folder, runs, config=None, command=(MEMSEARCH,)):
    """What the plugin puts before each run's prompt. A run has `who`, `event` and maybe `bootstrap`."""
    shutil.copytree(ROOT / "hosts/openclaw/data/plugin", folder / "plugin", dirs_exist_ok=True)
    write(folder / "plugin", {"tools.json": "[]", "gateway.js": _GATEWAY})
    settings = {"command": command, "workspaces": {"main": str(root)}}
    given = json.dumps({"pluginConfig": settings, "config": config or {}, "runs": runs})
    done = subprocess.run(["node", folder / "plugin/gateway.js"], input=given, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]
